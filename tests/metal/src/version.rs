//! The versions of Metal.

use std::fmt;
use std::str::FromStr;

/// A version of the language. Its number is the value of `__METAL_VERSION__`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Version {
    V2_1 = 210,
    V2_2 = 220,
    V2_3 = 230,
    V2_4 = 240,
    V3_0 = 300,
    V3_1 = 310,
    V3_2 = 320,
}

impl Version {
    /// All of them, from the oldest.
    pub const ALL: [Version; 7] =
        [Self::V2_1, Self::V2_2, Self::V2_3, Self::V2_4, Self::V3_0, Self::V3_1, Self::V3_2];

    /// The version that chamfer calls `number`: 23 for 2.3.
    pub fn from_short_number(number: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|&version| version as u16 / 10 == number)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let number = *self as u32;
        write!(formatter, "{}.{}", number / 100, number / 10 % 10)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|version| version.to_string() == text);
        found.ok_or_else(|| format!("`{text}` is not a version of Metal from 2.1 to 3.2"))
    }
}
