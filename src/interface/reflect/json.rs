//! Reflection spells types, stages and qualifiers as GLSL does.

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Reflection;
use crate::dialect::Stage;
use crate::dialect::StageSet;
use crate::tree::{LayoutKey, Meaning, Names, Precision, Qualifiers, Type};

impl Reflection {
    /// Itself as indented JSON.
    ///
    /// # Panics
    /// If a struct or array has been put where a leaf's type belongs.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every type in a reflection has a keyword")
    }
}

macro_rules! spelled {
    ($($ty:ty: $spell:expr, $read:expr;)*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let spell: fn(Self) -> Option<&'static str> = $spell;
                let text = spell(*self).ok_or_else(|| S::Error::custom("it has no keyword"))?;
                serializer.serialize_str(text)
            }
        }

        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let read: fn(&str) -> Option<Self> = $read;
                let text = String::deserialize(deserializer)?;
                let unknown = || D::Error::custom(format!("unknown {} `{text}`", stringify!($ty)));
                read(&text).ok_or_else(unknown)
            }
        }
    )*};
}

spelled! {
    Stage: |stage| Some(stage.name()), Stage::from_name;
    LayoutKey: |key| Some(key.name()), LayoutKey::from_name;
    Precision: |precision| Some(precision.keyword()), |text| {
        let all = [Precision::None, Precision::Low, Precision::Medium, Precision::High];
        all.into_iter().find(|precision| precision.keyword() == text)
    };
    Type: |ty| if ty == Type::VOID { Some(STRUCT) } else { ty.spelling() }, read_type;
}

/// The type of a member that is a struct.
const STRUCT: &str = "struct";

fn read_type(text: &str) -> Option<Type> {
    match Names::default().find(text)?.word()?.meaning() {
        Meaning::Type(ty) => Some(ty),
        _ => (text == STRUCT).then_some(Type::VOID),
    }
}

impl Serialize for StageSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.iter()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StageSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stages = Self::default();
        Vec::deserialize(deserializer)?.into_iter().for_each(|stage| stages.insert(stage));
        Ok(stages)
    }
}

impl Serialize for Qualifiers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.keywords()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Qualifiers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = |text: String| {
            let found = Self::all().iter().find(|flag| flag.keywords().eq([&text]));
            found.ok_or_else(|| D::Error::custom(format!("unknown qualifier `{text}`")))
        };
        Vec::deserialize(deserializer)?.into_iter().map(read).collect()
    }
}
