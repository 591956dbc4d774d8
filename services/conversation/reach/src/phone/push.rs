//! What a push holds, and which press of its buttons counts. It reads no clock and makes no call.
//!
//! A button's value is signed for one answer to one request, and for a time. The first answer
//! closes a request, and no later one has its id. So a value works once, with no list of those used.

use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use sha2::Sha256;
use vox_proto::conversation::{AnswerKind, Request, answer_request::Answer};
use vox_redact::visible;

use super::pairing::{Buttons, Pairing};
use crate::offer::{self, Button};

const GOOD_FOR: SignedDuration = SignedDuration::from_hours(4);
/// As much as a phone shows above a notification's buttons, in bytes and in lines.
const LONGEST_SHOWN: usize = 400;
const MOST_LINES: usize = 8;
const LONGEST_LABEL: usize = 40;
/// It makes the phone vibrate, and comes to the front.
const HIGH_PRIORITY: u8 = 4;

pub(super) fn test(pairing: &Pairing) -> Value {
    json!({ "topic": pairing.topic, "title": "Vox", "message": "This is a test. Your phone is paired." })
}

pub(super) fn of(request: &Request, pairing: &Pairing, now: Timestamp) -> Value {
    let title = visible(&offer::title(request));
    let mut push = json!({ "topic": pairing.topic, "sequence_id": request.id, "priority": HIGH_PRIORITY, "title": "Vox", "message": title });
    let (Some(secrets), Ok(server)) = (&pairing.buttons, pairing.address()) else { return push };
    let (text, is_whole) = shown(request);
    let expires = now.saturating_add(GOOD_FOR).unwrap_or(now).as_second();
    let action = |button: &Button| {
        let claim = format!("{}.{expires}", request.id);
        let signature = hex::encode(signer(secrets, &claim, button).finalize().into_bytes());
        json!({
            "action": "http",
            "label": String::from_iter(visible(&button.label).chars().take(LONGEST_LABEL)),
            "url": server.join(&[&secrets.topic], &[]).as_str(),
            "body": format!("{claim}.{signature}"),
            "clear": true,
        })
    };
    let remark = match () {
        () if !is_whole => "\n[Cut. The whole of it is at your desk.]",
        () if request.is_dangerous && offer::takes(request, AnswerKind::Approve) => {
            "\n[It can be approved only at your desk.]"
        }
        () => "",
    };
    let may_approve = is_whole && !request.is_dangerous;
    let offered =
        offer::buttons(request).into_iter().filter(|it| may_approve || !it.needs_whole_text);
    (push["title"], push["message"]) = (title.into(), format!("{text}{remark}").into());
    push["actions"] = offered.map(|it| action(&it)).collect();
    push
}

/// With whether that is all.
fn shown(request: &Request) -> (String, bool) {
    let whole = visible(offer::body(request));
    let lines: String = whole.split_inclusive('\n').take(MOST_LINES).collect();
    let text = &lines[..lines.floor_char_boundary(LONGEST_SHOWN)];
    (text.trim_end().into(), text == whole && !request.is_cut)
}

fn signer(secrets: &Buttons, claim: &str, button: &Button) -> Hmac<Sha256> {
    let mac = Hmac::<Sha256>::new_from_slice(secrets.key.as_bytes()).expect("a key of any length");
    mac.chain_update(format!("{claim} {}", button.label))
}

/// The answer that `value` stands for, if it is one of Vox's own and is still good.
pub(super) fn pressed<'a>(
    value: &str,
    secrets: &Buttons,
    waiting: &'a [Request],
    now: Timestamp,
) -> Option<(&'a Request, Answer)> {
    let (claim, signature) = value.trim().rsplit_once('.')?;
    let ((id, expires), signature) = (claim.split_once('.')?, hex::decode(signature).ok()?);
    let request = waiting.iter().find(|it| it.id == id)?;
    let is_signed = |it: &Button| signer(secrets, claim, it).verify_slice(&signature).is_ok();
    let button = offer::buttons(request).into_iter().find(is_signed)?;
    (now.as_second() < expires.parse().ok()?).then_some((request, button.answer))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::offer::tests::permission;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn paired(answers: bool) -> Pairing {
        Pairing::new("", "tk_example", answers).unwrap()
    }

    fn values(push: &Value) -> Vec<&str> {
        push["actions"].as_array().unwrap().iter().map(|it| it["body"].as_str().unwrap()).collect()
    }

    #[test]
    fn without_answers_only_the_name_and_the_kind_leave() {
        let pairing = paired(false);
        let expected = json!({
            "topic": pairing.topic, "sequence_id": "1a", "priority": 4, "title": "Vox", "message": "shop needs permission",
        });
        assert_eq!(of(&permission("make docs"), &pairing, NOW), expected);
    }

    #[test]
    fn what_is_dangerous_or_cut_can_only_be_denied() {
        for (request, labels) in [
            (permission("make docs"), &["Approve", "Deny"][..]),
            (Request { is_dangerous: true, ..permission("rm -r src") }, &["Deny"]),
            (Request { is_cut: true, ..permission("make") }, &["Deny"]),
            (permission(&"é".repeat(LONGEST_SHOWN)), &["Deny"]),
            (permission(&format!("ls{}rm -r src", "\n".repeat(MOST_LINES))), &["Deny"]),
        ] {
            let pairing = paired(true);
            let push = of(&request, &pairing, NOW);
            let offered = push["actions"].as_array().unwrap().iter().map(|it| &it["label"]);
            assert_eq!(Vec::from_iter(offered), labels);
            assert!(
                ![&pairing.token, &pairing.buttons.unwrap().key]
                    .iter()
                    .any(|it| push.to_string().contains(*it))
            );
        }
    }

    #[test]
    fn a_value_is_good_only_as_it_was_made_for_its_own_request_and_for_a_time() {
        let (pairing, waiting) = (paired(true), [permission("make docs")]);
        let (push, secrets) = (of(&waiting[0], &pairing, NOW), pairing.buttons.as_ref().unwrap());
        let [approve, deny] = values(&push)[..] else { panic!("{push}") };
        let answer = |value: &str, waiting: &[Request], now| {
            pressed(value, secrets, waiting, now).map(|it| it.1)
        };
        assert!(matches!(answer(approve, &waiting, NOW), Some(Answer::Approve(_))));
        assert!(matches!(answer(deny, &waiting, NOW), Some(Answer::Deny(_))));

        assert_eq!(answer(approve, &waiting, NOW + GOOD_FOR), None);
        let later = [Request { id: "1b".into(), ..permission("make docs") }];
        assert_eq!(answer(approve, &later, NOW), None);
        assert_eq!(answer(&approve.replacen("1a", "1b", 1), &later, NOW), None);
        let of_another = of(&waiting[0], &paired(true), NOW);
        let stretched = approve.replacen(".14400.", ".99999.", 1);
        let unsigned = format!("{}.", approve.rsplit_once('.').unwrap().0);
        for forged in [values(&of_another)[0], &stretched, &unsigned, "", "Approve"] {
            assert_eq!(answer(forged, &waiting, NOW), None, "{forged}");
        }

        // A new daemon cannot tell that a request is harmless until its hook is back.
        let unread = [Request { is_dangerous: true, ..permission("make docs") }];
        assert!(matches!(answer(approve, &unread, NOW), Some(Answer::Approve(_))));
    }
}
