//! A unit does not see the shell's variables, so vendors' keys are copied to `keys.env`.

use vox_runtime::{Fault, Home};
use vox_settings::{Kind, Origin, Place, Setting, Settings, keys};

/// Adds what the shell has and the file lacks, and returns the names of those variables.
pub(super) fn copy_from_shell(home: &Home) -> Result<Vec<&'static str>, Fault> {
    let store = home.store();
    let shell = store.load();
    let mut added = Vec::new();
    for setting in to_copy(&shell, &store.load_keys_only()) {
        store.save(Place::Keys, setting, shell.lookup(setting).0)?;
        added.extend(setting.variable);
    }
    Ok(added)
}

/// A vendor's key, profile and address belong together, so one account's are never added to
/// another's. That could send a key to a server that it is not for.
fn to_copy(shell: &Settings, stored: &Settings) -> Vec<&'static Setting> {
    let all = || keys::ALL.iter().copied().filter(|it| it.places.contains(&Place::Keys));
    let in_shell = |setting: &Setting| shell.lookup(setting).1 == Origin::Environment;
    let is_stored = |setting: &Setting| stored.lookup(setting).1 == Origin::User;
    let is_another_accounts = |setting: &Setting| match in_shell(setting) {
        true => shell.lookup(setting).0 != stored.lookup(setting).0,
        false => setting.kind == Kind::Secret || setting.name == keys::AWS_PROFILE.setting.name,
    };
    let vendor = |setting: &Setting| setting.name.split('.').next();
    let taken: Vec<_> =
        all().filter(|it| is_stored(it) && is_another_accounts(it)).map(vendor).collect();
    all().filter(|it| in_shell(it) && !is_stored(it) && !taken.contains(&vendor(it))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copied(shell: &[(&str, &str)], stored: &[(&str, &str)]) -> Vec<&'static str> {
        let [shell, stored] =
            [(Origin::Environment, shell), (Origin::User, stored)].map(|(origin, values)| {
                let mut settings = Settings::default();
                for (name, value) in values {
                    settings.put(origin, keys::find(name).unwrap(), value).unwrap();
                }
                settings
            });
        to_copy(&shell, &stored).iter().map(|setting| setting.name).collect()
    }

    #[test]
    fn gaps_are_filled_but_accounts_are_not_mixed() {
        let server = [("openai.api_key", "made-up"), ("openai.base_url", "http://localhost:1/v1")];
        assert_eq!(copied(&server, &[]), ["openai.api_key", "openai.base_url"]);
        assert_eq!(copied(&server, &server[1..]), ["openai.api_key"]);
        assert!(copied(&server, &[("openai.api_key", "another")]).is_empty());
        assert!(copied(&server[1..], &[("openai.api_key", "another")]).is_empty());
        assert!(copied(&[("aws.session_token", "made-up")], &[("aws.profile", "work")]).is_empty());
    }
}
