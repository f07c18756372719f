//! Enums whose variants have stable names in addresses and in the JavaScript interface.

/// Declares an enum with `ALL`, `name`, `Display` and `FromStr`. `$noun` is what an error calls it.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $type:ident, $noun:literal { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $($(#[$doc])* #[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl $type {
            /// Every variant, in a fixed order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The stable name, which `parse` reads back.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        #[doc(hidden)]
        impl From<$type> for &'static str {
            fn from(named: $type) -> Self {
                named.name()
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                let known = Self::ALL.iter().copied().find(|item| item.name() == text);
                known.ok_or_else(|| $crate::error::unknown($noun, text, &[$($name),+]))
            }
        }
    };
}
