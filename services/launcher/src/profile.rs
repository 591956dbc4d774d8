//! Permission profiles: the two that ship, and the user's own in `profiles.toml`.

use toml_edit::{DocumentMut, Item};
use vox_hosts::launch::{Profile, Rule};
use vox_runtime::{Fault, Home, Reason};
use vox_settings::{did_you_mean, file};

const FILE: &str = "profiles.toml";
const DEFAULT: &str = "edit";
const FIELDS: [&str; 5] = ["description", "edit", "run", "web", "deny_read"];

fn shipped() -> Vec<Profile> {
    let profile = |name: &str, description: &str, edit, run| Profile {
        name: name.into(),
        description: description.into(),
        edit,
        run,
        web: Rule::Ask,
        deny_read: Vec::new(),
    };
    vec![
        profile(DEFAULT, "Edits inside its folder. Anything else asks.", Rule::Allow, Rule::Ask),
        profile("read-only", "Reads and answers. Changes nothing.", Rule::Deny, Rule::Deny),
    ]
}

pub(crate) fn all(home: &Home) -> Result<Vec<Profile>, Fault> {
    let path = home.root().join(FILE);
    let own = parse(&file::read_whole(&path)?.unwrap_or_default())
        .map_err(|why| Reason::BadSetting.because(format!("{}: {why}", path.display())))?;
    Ok([shipped(), own].concat())
}

pub(crate) fn named(home: &Home, typed: &str) -> Result<Profile, Fault> {
    let name = if typed.trim().is_empty() { DEFAULT } else { typed.trim() };
    let is_meant = |profile: &Profile| profile.name.eq_ignore_ascii_case(name);
    // A slip in the user's file does not take these away.
    if let Some(shipped) = shipped().into_iter().find(is_meant) {
        return Ok(shipped);
    }
    let all = all(home)?;
    all.iter().find(|profile| is_meant(profile)).cloned().ok_or_else(|| {
        let hint = did_you_mean(name, all.iter().map(|profile| &*profile.name));
        Reason::UnknownProfile.because(format!("There is no profile {name:?}. {hint}"))
    })
}

fn parse(text: &str) -> Result<Vec<Profile>, String> {
    let document: DocumentMut = text.parse().map_err(|error| format!("{error} Mend it."))?;
    if document.get("version").is_some_and(|version| version.as_integer() != Some(1)) {
        return Err("it was written for a newer Vox. Upgrade this one.".into());
    }
    let sections = document.iter().filter(|(name, _)| *name != "version");
    sections.map(|(name, section)| parse_one(name, section)).collect()
}

fn parse_one(name: &str, section: &Item) -> Result<Profile, String> {
    if shipped().iter().any(|shipped| shipped.name.eq_ignore_ascii_case(name)) {
        return Err(format!("[{name}] ships with Vox. Give yours another name."));
    }
    let table = section.as_table_like().ok_or(format!("put `{name}` under a [profile-name]."))?;
    if let Some((field, _)) = table.iter().find(|(field, _)| !FIELDS.contains(field)) {
        return Err(format!("[{name}] has no field `{field}`. {}", did_you_mean(field, FIELDS)));
    }
    let rule = |field: &str| {
        let word = table.get(field).map_or("ask", |it| it.as_str().unwrap_or_default());
        match word.trim().to_lowercase().as_str() {
            "allow" => Ok(Rule::Allow),
            "ask" => Ok(Rule::Ask),
            "deny" => Ok(Rule::Deny),
            _ => Err(format!(r#"`{field}` in [{name}] takes "allow", "ask" or "deny"."#)),
        }
    };
    let paths = |item: &Item| -> Option<Vec<String>> {
        item.as_array()?.iter().map(|path| path.as_str().map(String::from)).collect()
    };
    Ok(Profile {
        name: name.into(),
        description: table.get("description").and_then(Item::as_str).unwrap_or_default().into(),
        edit: rule("edit")?,
        run: rule("run")?,
        web: rule("web")?,
        deny_read: table
            .get("deny_read")
            .map_or(Some(Vec::new()), paths)
            .ok_or(format!(r#"`deny_read` in [{name}] takes a list, such as ["~/notes"]."#))?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_profile_leaves_out_is_asked_for() {
        let own = parse("version = 1\r\n[docs]\r\nweb = 'Allow'\r\n").unwrap();
        assert_eq!((own[0].edit, own[0].run, own[0].web), (Rule::Ask, Rule::Ask, Rule::Allow));
    }

    #[test]
    fn a_slip_is_named_and_grants_nothing() {
        for (text, words) in [
            ("[mine]\nrun = true", "`run` in [mine]"),
            ("[mine]\ndeny_raed = []", "deny_read"),
            ("[mine]\ndeny_read = '~/a'", "takes a list"),
            ("[edit]\nrun = 'allow'", "ships with Vox"),
            ("version = 2", "newer Vox"),
        ] {
            assert!(parse(text).unwrap_err().contains(words), "{text}");
        }
    }
}
