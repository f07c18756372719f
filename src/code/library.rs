use crate::named_enum;

named_enum! {
    Library, "library" {
        NumPy = "numpy",
        PyTorch = "pytorch",
    }
}

impl Library {
    /// As its makers spell it.
    pub fn title(self) -> &'static str {
        match self {
            Self::NumPy => "NumPy",
            Self::PyTorch => "PyTorch",
        }
    }
}
