pub const HUES: usize = 8;
const LONGEST_NAME: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub size: u64,
    pub stride: i64,
    pub reduced: bool,
    /// It stays with the axis through a transpose.
    pub hue: usize,
    pub name: String,
    /// Grow and Shrink leave a locked axis alone.
    pub locked: bool,
}

impl Axis {
    pub fn new(hue: usize) -> Self {
        Self { size: 1, stride: 0, reduced: false, hue, name: String::new(), locked: false }
    }

    /// Commas separate the names in an address.
    pub fn tidy_name(text: &str) -> String {
        text.chars().filter(|letter| *letter != ',' && !letter.is_control()).take(LONGEST_NAME).collect()
    }

    /// What a plan depends on, which a name, a hue and a lock are not.
    pub fn as_walked(&self) -> (u64, i64, bool) {
        (self.size, self.stride, self.reduced)
    }
}
