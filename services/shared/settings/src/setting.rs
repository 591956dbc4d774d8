//! What a declaration in the registry says.

use std::marker::PhantomData;

use serde::Serialize;

use crate::{Error, Hours, Kind};

/// Where a setting may be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// `config.toml` in the Vox home.
    User,
    /// `keys.env` in the Vox home, under the setting's variable.
    Keys,
    /// A repo's committed `vox.md`.
    Repo,
    /// A repo's git-ignored `vox.local.md`.
    Local,
    /// One agent session, for as long as it lasts.
    Session,
}

/// When a change takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// On the next thing said.
    Live,
    /// After `vox daemon restart`.
    Restart,
}

/// One setting, whatever its type.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    /// Empty for a setting that is unset by default.
    pub default: &'static str,
    pub help: &'static str,
    /// The first is where it goes unless another is asked for.
    pub places: &'static [Place],
    pub effect: Effect,
    /// The variable that overrides what is stored.
    pub variable: Option<&'static str>,
    /// Whether the type that the code reads it as can hold this value.
    pub(crate) code_reads: fn(&str) -> bool,
}

impl Setting {
    /// Refuses a place where this setting may not be kept.
    pub fn allow(&self, place: Place) -> Result<(), Error> {
        if self.places.contains(&place) {
            Ok(())
        } else {
            Err(Error::WrongPlace(belongs_elsewhere(self)))
        }
    }

    /// The kept spelling of `typed`, or `None` if it is empty.
    pub fn normalize(&self, typed: &str) -> Result<Option<String>, Error> {
        if typed.trim().is_empty() {
            return Ok(None);
        }
        self.kind.normalize(typed).map(Some).map_err(|why| self.refusal(&why))
    }

    pub(crate) fn refusal(&self, why: &str) -> Error {
        Error::BadValue(format!("`{}` {why}", self.name))
    }

    /// Every variable that stands for it. A later one overrides an earlier one.
    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        // AWS's own tools read two names for each of these.
        let (weaker, stronger) = match self.variable {
            Some("AWS_DEFAULT_REGION") => (None, Some("AWS_REGION")),
            Some("AWS_ENDPOINT_URL_POLLY") => (Some("AWS_ENDPOINT_URL"), None),
            _ => (None, None),
        };
        [weaker, self.variable, stronger].into_iter().flatten()
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.variables().any(|variable| variable.eq_ignore_ascii_case(name))
    }

    /// Whether it is part of a vendor's account, which only the daemon uses.
    pub fn is_for_vendor(&self) -> bool {
        self.places.contains(&Place::Keys)
    }

    /// Whether it stays in the process that read it: a secret, or part of a vendor's account.
    pub(crate) fn is_private(&self) -> bool {
        self.kind == Kind::Secret || self.is_for_vendor()
    }

    /// Says how the declaration disagrees with the code that reads it, if it does.
    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { name, default, .. } = self;
        if !default.is_empty() && self.kind.normalize(default).as_deref() != Ok(default) {
            return Err(format!("the default of `{name}` is not of its kind"));
        }
        let allowed: Vec<String> = match self.kind {
            Kind::Hours => vec!["22:00-07:00".into()],
            Kind::YesNo => vec!["y".into(), "n".into()],
            Kind::Choice(words) => words.iter().map(|word| (*word).into()).collect(),
            Kind::Number(least, most) => vec![least.to_string(), most.to_string()],
            _ => vec!["any text".into()],
        };
        match allowed.iter().map(String::as_str).chain([*default]).find(|v| !(self.code_reads)(v)) {
            Some(value) => Err(format!("`{name}` allows {value:?}, which its type cannot hold")),
            None => Ok(()),
        }
    }
}

pub(crate) fn belongs_elsewhere(setting: &Setting) -> String {
    if let ([], Some(variable)) = (setting.places, setting.variable) {
        return format!("`{}` is never stored. Set {variable} in the shell.", setting.name);
    }
    let describe = |place: &Place| match place {
        Place::User => "your own config.toml",
        Place::Keys => "your own keys.env",
        Place::Repo => "a repo's vox.md",
        Place::Local => "a repo's vox.local.md",
        Place::Session => "an agent session",
    };
    let files: Vec<&str> = setting.places.iter().map(describe).collect();
    format!("`{}` can only be kept in {}.", setting.name, files.join(" or "))
}

/// A setting, with the type that code reads it as.
#[derive(Debug)]
pub struct Key<T> {
    pub setting: Setting,
    pub(crate) read_as: PhantomData<fn() -> T>,
}

/// A type that a setting can be read as.
pub trait Value: Default {
    /// Reads the kept spelling.
    fn read(kept: &str) -> Option<Self>;
}

impl Value for String {
    fn read(kept: &str) -> Option<Self> {
        Some(kept.into())
    }
}

impl Value for Hours {
    fn read(kept: &str) -> Option<Self> {
        Self::parse(kept)
    }
}

impl Value for u32 {
    fn read(kept: &str) -> Option<Self> {
        kept.parse().ok()
    }
}

impl Value for bool {
    fn read(kept: &str) -> Option<Self> {
        ["y", "n"].contains(&kept).then_some(kept == "y")
    }
}

impl<T: Value> Value for Option<T> {
    fn read(kept: &str) -> Option<Self> {
        if kept.is_empty() { Some(None) } else { T::read(kept).map(Some) }
    }
}

/// Declares an enum together with the word that stands for each variant.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { #[default] $first $(, $variant)* }

        impl $name {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$first_word $(, $word)*]);
        }

        impl $crate::Value for $name {
            fn read(kept: &str) -> Option<Self> {
                match kept {
                    $first_word => Some(Self::$first),
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

/// Declares a typed key for each setting, and the list of them all.
macro_rules! registry {
    ($($key:ident: $type:ty = $name:literal, $kind:expr, $default:literal,
       [$($place:ident),*], $effect:ident, $variable:expr, $help:literal;)*) => {
        $(#[doc = $help]
        pub static $key: $crate::Key<$type> = $crate::Key {
            setting: $crate::Setting {
                name: $name,
                kind: $kind,
                default: $default,
                help: $help,
                places: &[$($crate::Place::$place),*],
                effect: $crate::Effect::$effect,
                variable: $variable,
                code_reads: |kept| <$type as $crate::Value>::read(kept).is_some(),
            },
            read_as: std::marker::PhantomData,
        };)*

        /// Every setting, in the order that people see them.
        pub static ALL: &[&$crate::Setting] = &[$(&$key.setting),*];
    };
}

pub(crate) use {choice, registry};

#[cfg(test)]
#[allow(unreachable_pub)]
mod tests {
    use crate::Kind;

    registry! {
        BAD_DEFAULT: u32 = "a", Kind::Number(1, 9), "10", [User], Live, None, "Wrong.";
        BAD_TYPE: bool = "b", Kind::Number(1, 9), "5", [User], Live, None, "Wrong.";
    }

    #[test]
    fn a_declaration_that_disagrees_with_the_code_is_caught() {
        let complaints: Vec<String> = ALL.iter().filter_map(|s| s.check().err()).collect();
        assert!(complaints[0].contains("default of `a`"));
        assert!(complaints[1].contains("its type cannot hold"));
    }
}
