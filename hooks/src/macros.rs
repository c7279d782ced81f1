//! Macros that declare payload types which stay compatible with newer versions of Claude Code.
//!
//! An unknown key is preserved, an unknown enum value becomes `Unknown`, and a field that is not
//! required falls back to its default when it is absent or has another type.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Declares structs with [`declare_struct`], collecting unknown keys in `extra`.
macro_rules! declare_structs {
    ($($(#[$meta:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $crate::macros::declare_struct! {
            $(#[$meta])* $name { $($fields)* }
            /// The keys that this version does not know.
            extra: serde_json::Map<String, serde_json::Value>
        }
    )*};
}

/// Declares a struct with `required` fields, fields that are `defaulted` when absent, and
/// `optional` fields. The remaining keys are flattened into the field `$rest`.
macro_rules! declare_struct {
    (
        $(#[$meta:meta])* $name:ident {
            $(required { $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)* })?
            $(defaulted { $($(#[$defaulted_meta:meta])* $defaulted:ident: $defaulted_type:ty,)* })?
            $(optional { $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)* })?
        }
        $(#[$rest_meta:meta])* $rest:ident: $rest_type:ty
    ) => {
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub struct $name {
            $($($(#[$required_meta])* pub $required: $required_type,)*)?
            $($(
                $(#[$defaulted_meta])*
                #[serde(default, deserialize_with = "crate::macros::deserialize_or_default")]
                pub $defaulted: $defaulted_type,
            )*)?
            $($(
                $(#[$optional_meta])*
                #[serde(default, deserialize_with = "crate::macros::deserialize_or_default")]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $optional: Option<$optional_type>,
            )*)?
            $(#[$rest_meta])*
            #[serde(flatten)]
            pub $rest: $rest_type,
        }
    };
}

/// Declares enums that are strings on the wire. The first variant is the default.
macro_rules! declare_string_enums {
    ($($(#[$meta:meta])* $name:ident { $first:ident = $first_value:literal $(, $variant:ident = $value:literal)* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(from = "String", into = "String")]
        #[schemars(extend("examples" = [$first_value $(, $value)*]))]
        #[non_exhaustive]
        pub enum $name {
            #[doc = concat!("`", $first_value, "`")]
            #[default]
            $first,
            $(#[doc = concat!("`", $value, "`")] $variant,)*
            /// A value that this version does not know.
            Unknown(String),
        }

        impl $name {
            /// The value as Claude Code writes it.
            pub fn as_str(&self) -> &str {
                match self {
                    Self::$first => $first_value,
                    $(Self::$variant => $value,)*
                    Self::Unknown(text) => text,
                }
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                match text.as_str() {
                    $first_value => Self::$first,
                    $($value => Self::$variant,)*
                    _ => Self::Unknown(text),
                }
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.as_str().to_owned()
            }
        }
    )*};
}

pub(crate) use {declare_string_enums, declare_struct, declare_structs};

pub(crate) fn deserialize_or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).unwrap_or_default())
}
