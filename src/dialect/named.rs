//! Enums whose variants have names.

/// Declares an enum with a name for each variant, and derives the list of its variants.
///
/// A variant cannot be added without a name, and `ALL` and `COUNT` cannot miss one.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident {
            $($(#[$variant_attribute:meta])* $variant:ident => $name:literal,)*
        }
    ) => {
        $(#[$attribute])*
        $visibility enum $enum {
            $($(#[$variant_attribute])* #[doc = ""] #[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $enum {
            /// The number of variants.
            pub const COUNT: usize = [$($name),*].len();

            /// Every variant.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$variant),*];

            /// How it is written.
            #[inline]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The variant that is written `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|variant| variant.name() == name)
            }
        }
    };
}

pub(crate) use named_enum;
