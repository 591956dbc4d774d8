//! Who is told how, by where the user is. It is one pure function.

use vox_proto::playback::Presence;
use vox_settings::Settings;
use vox_settings::keys::{self, PhoneWhen};

/// How things stand for one need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Situation {
    pub(crate) presence: Presence,
    /// A snooze or the quiet hours hold.
    pub(crate) is_snoozed: bool,
    /// The user was looking at its pane, and has not yet had their time to answer.
    pub(crate) is_looked_at: bool,
    /// It has stayed unanswered for `presence.wait_seconds`.
    pub(crate) has_waited: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Channels {
    pub(crate) speech: bool,
    pub(crate) banner: bool,
    pub(crate) phone: bool,
}

pub(crate) fn channels(now: Situation, settings: &Settings) -> Channels {
    let (speech, banner, is_away) = match now.presence {
        _ if now.is_snoozed || now.is_looked_at => return Channels::default(),
        Presence::DoNotDisturb => return Channels::default(),
        Presence::Meeting => (false, true, false),
        // A locked screen would show the request to whoever passes.
        Presence::Away => (true, false, true),
        Presence::LockedInMeeting => (false, false, true),
        Presence::AtDesk | Presence::Unspecified => (true, true, false),
    };
    let phone = match settings.get(&keys::PHONE_WHEN) {
        PhoneWhen::Away => is_away && now.has_waited,
        PhoneWhen::Always => true,
        PhoneWhen::Never => false,
    };
    Channels { speech, banner: banner && settings.get(&keys::BANNERS), phone }
}

#[cfg(test)]
mod tests {
    use vox_settings::Origin;

    use super::*;

    #[test]
    fn each_situation_has_its_channels() {
        use Presence::{AtDesk, Away, DoNotDisturb, LockedInMeeting, Meeting, Unspecified};
        let at = |presence| Situation { presence, has_waited: true, ..Situation::default() };
        for (now, setting, expected) in [
            (Situation { is_looked_at: true, ..at(AtDesk) }, "phone.when=always", ""),
            (at(AtDesk), "", "speech banner"),
            (at(Unspecified), "", "speech banner"),
            (at(AtDesk), "banners=n", "speech"),
            (at(AtDesk), "phone.when=always", "speech banner phone"),
            (at(Meeting), "", "banner"),
            (at(LockedInMeeting), "", "phone"),
            (at(DoNotDisturb), "phone.when=always", ""),
            (at(Away), "", "speech phone"),
            (Situation { has_waited: false, ..at(Away) }, "", "speech"),
            (at(Away), "phone.when=never", "speech"),
            (Situation { is_snoozed: true, ..at(Away) }, "", ""),
        ] {
            let mut settings = Settings::default();
            if let Some((name, value)) = setting.split_once('=') {
                settings.put(Origin::User, keys::find(name).unwrap(), value).unwrap();
            }
            let [speech, banner, phone] =
                ["speech", "banner", "phone"].map(|it| expected.contains(it));
            assert_eq!(
                channels(now, &settings),
                Channels { speech, banner, phone },
                "{now:?} {setting}"
            );
        }
    }
}
