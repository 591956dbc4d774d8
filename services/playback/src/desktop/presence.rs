//! What the signs come to. It reads no clock and makes no call.

use std::time::Duration;

use vox_desktop::Signs;
use vox_proto::playback::{Presence, WatchPresenceResponse as Reading};
use vox_settings::{Settings, keys};

/// Any daemon's, and through ALSA's plugin as well.
const OWN_NAMES: [&str; 3] = ["vox", "voxd", "ALSA plug-in [voxd]"];
const LONGEST_NAME: usize = 80;

/// How much longer the user can be idle and not be away.
pub(super) fn idle_left(signs: &Signs, settings: &Settings) -> Duration {
    Duration::from_secs(settings.get(&keys::PRESENCE_IDLE_SECONDS).into())
        .saturating_sub(signs.idle)
}

/// The quietest state wins. Hands are often idle in a meeting.
pub(super) fn reading(signs: &Signs, recorders: &[String], settings: &Settings) -> Reading {
    let others = recorders.iter().filter(|name| !OWN_NAMES.contains(&name.as_str()));
    let shown = |name: &String| {
        name.chars()
            .filter(|it| !vox_redact::is_control(*it) && *it != ',')
            .take(LONGEST_NAME)
            .collect()
    };
    let mut names: Vec<String> =
        others.map(shown).filter(|_| settings.get(&keys::PRESENCE_MEETING)).collect();
    names.sort();
    names.dedup();
    let listed = settings.get(&keys::PRESENCE_IGNORE).unwrap_or_default().to_lowercase();
    let is_ignored = |name: &String| {
        listed.split(',').any(|it| it.trim() == name.trim().to_lowercase() && !listed.is_empty())
    };
    let (ignored, recorders): (Vec<_>, Vec<_>) = names.into_iter().partition(is_ignored);
    let is_away = signs.is_locked || idle_left(signs, settings).is_zero();
    let presence = match () {
        () if signs.is_do_not_disturb && settings.get(&keys::PRESENCE_DO_NOT_DISTURB) => {
            Presence::DoNotDisturb
        }
        () if !recorders.is_empty() && signs.is_locked => Presence::LockedInMeeting,
        () if !recorders.is_empty() => Presence::Meeting,
        () if is_away && settings.get(&keys::PRESENCE_AWAY) => Presence::Away,
        () => Presence::AtDesk,
    };
    Reading { presence: presence.into(), recorders, ignored, is_locked: signs.is_locked }
}

#[cfg(test)]
mod tests {
    use vox_settings::Origin;

    use super::*;

    #[test]
    fn the_signs_give_the_quietest_state_that_is_not_turned_off() {
        use Presence::{AtDesk, Away, DoNotDisturb, LockedInMeeting, Meeting};
        let none = Signs::default();
        let idle = |seconds| Signs { idle: Duration::from_secs(seconds), ..none };
        let locked = Signs { is_locked: true, ..none };
        let held = Signs { is_do_not_disturb: true, ..locked };
        for (signs, recorders, setting, expected) in [
            (none, "", "", AtDesk),
            (idle(299), "", "", AtDesk),
            (idle(300), "", "", Away),
            (idle(300), "", "presence.idle_seconds=600", AtDesk),
            (locked, "", "", Away),
            (locked, "", "presence.away=n", AtDesk),
            (none, "vox;voxd", "", AtDesk),
            (idle(900), "Zoom", "", Meeting),
            (none, "Zoom", "presence.meeting=n", AtDesk),
            (none, "OBS;Talon", "presence.ignore=talon , obs", AtDesk),
            (none, "OBS;Zoom", "presence.ignore=obs", Meeting),
            (held, "Zoom", "", DoNotDisturb),
            (held, "Zoom", "presence.do_not_disturb=n", LockedInMeeting),
        ] {
            let mut settings = Settings::default();
            if let Some((name, value)) = setting.split_once('=') {
                settings.put(Origin::User, keys::find(name).unwrap(), value).unwrap();
            }
            let names = Vec::from_iter(recorders.split_terminator(';').map(String::from));
            assert_eq!(
                reading(&signs, &names, &settings).presence(),
                expected,
                "{recorders} {setting}"
            );
        }
    }
}
