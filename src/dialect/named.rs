//! Enums that know all their variants.

/// Declares an enum without fields, and derives the list of its variants, which so cannot miss one.
macro_rules! listed_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident { $($(#[$variant_attribute:meta])* $variant:ident,)* }
    ) => {
        $(#[$attribute])*
        $visibility enum $enum { $($(#[$variant_attribute])* $variant,)* }

        impl $enum {
            /// The number of variants.
            pub const COUNT: usize = [$(Self::$variant),*].len();

            /// Every variant.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$variant),*];
        }
    };
}

/// Declares a listed enum with a text for each variant, so that none can be added without one.
///
/// `enum Jump as keyword { .. }` calls the method that gives the text `keyword`. Without `as`, it
/// is `name`, and `from_name` goes the other way.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident as $method:ident {
            $($(#[$variant_attribute:meta])* $variant:ident => $text:literal,)*
        }
    ) => {
        crate::dialect::listed_enum! {
            $(#[$attribute])*
            $visibility enum $enum {
                $($(#[$variant_attribute])* #[doc = concat!("`", $text, "`")] $variant,)*
            }
        }

        impl $enum {
            /// How it is written.
            #[inline]
            pub const fn $method(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
    ($(#[$attribute:meta])* $visibility:vis enum $enum:ident $variants:tt) => {
        crate::dialect::named_enum! { $(#[$attribute])* $visibility enum $enum as name $variants }

        impl $enum {
            /// The variant that is written `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|variant| variant.name() == name)
            }
        }
    };
}

pub(crate) use {listed_enum, named_enum};
