use super::*;

#[test]
fn every_phrasing_is_a_pattern() {
    assert_eq!(PATTERNS.len(), PHRASINGS.iter().map(|(_, ways)| ways.len()).sum::<usize>());
}

#[test]
fn each_command_is_understood_in_the_usual_ways() {
    use Command::*;
    let minutes = |count| Snooze(Duration::from_mins(count));
    let table = [
        (
            RollCall,
            "Who is waiting?|Who’s waiting on me?|What did I miss?|What did a mess?|OK, is anyone waiting?|Catch me up, please.",
        ),
        (Next, "Next.|Next one, please.|What's next?|Go to the next one."),
        (
            Approve("billing".into()),
            "Approve billing.|Approve, Billing!|Allow the billing session|Let billing go ahead.|Please approve the request from billing, thanks.",
        ),
        (Approve("shop coupons".into()), "Approve shop coupons."),
        (Approve(String::new()), "Approve.|Allow it.|Approve the plan."),
        (
            Deny("shop, use the other folder.".into()),
            "Deny shop, use the other folder.|Denyshop, use the other folder.|Reject the request from shop, use the other folder.",
        ),
        (Deny(String::new()), "Deny it."),
        (
            Tell("shop to add a test for it, please".into()),
            "Tell shop to add a test for it, please|Could you ask shop to add a test for it, please",
        ),
        (
            Describe("shop".into()),
            "What is shop doing?|What's shop working on right now?|How is shop getting on?|Is shop done yet?",
        ),
        (More(String::new()), "Tell me more.|Read on."),
        (More("shop".into()), "Tell me more about shop.|What does shop want?"),
        (ReadPlan(String::new()), "Read the plan.|Read the plans.|What's the plan?"),
        (ReadPlan("shops".into()), "Read me shop's plan."),
        (Interrupt("shop".into()), "Stop shop.|Interrupt shop now!"),
        (Jump("shop".into()), "Go to shop.|Oh, to shop.|Take me to the shop agent.|Show me shop."),
        (
            Start(Some("claude"), "billing: fix the flaky test".into()),
            "Start Claude in billing: fix the flaky test|Launch a new Claude Code session in billing: fix the flaky test|Start cloud in billing: fix the flaky test",
        ),
        (Start(Some("opencode"), "shop".into()), "Start Open Code in shop"),
        (Start(Some("pi"), "shop".into()), "Start pie in shop"),
        (Start(None, "shop".into()), "Start an agent in shop"),
        (SendNotes(String::new()), "Send the call notes.|Send the summary of the call."),
        (minutes(60), "Snooze for an hour.|Snooze 1 hour|Be quiet for sixty minutes."),
        (minutes(30), "Snooze.|Snooze for half an hour."),
        (minutes(45), "Snooze for forty-five minutes.|Snooze for 45 minutes"),
        (minutes(90), "Snooze for an hour and a half.|Snooze notifications for 90 mins"),
        (minutes(150), "Snooze for two and a half hours."),
        (minutes(0), "Stop snoozing."),
        (Player(Transport::Pause), "Pause the music."),
        (Player(Transport::Stop), "Stop the music."),
        (Player(Transport::Resume), "Resume the music.|Play the podcast again."),
        (Player(Transport::Next), "Next song.|Skip this track."),
        (Help, "What can I say?|Help!"),
        (Hush, "Stop.|Never mind."),
    ];
    for (command, ways) in table {
        ways.split('|').for_each(|said| assert_eq!(parse(said).as_ref(), Some(&command), "{said}"));
    }
}

#[test]
fn ordinary_talk_is_no_command() {
    let talk = "|Yes.|Thank you.|Don't approve billing.|Approve billing, no, wait.|I would never approve billing.|\
        Did you approve billing?|Just approved billing.|Approve everything.|Tell me a joke.|Tell her that I am late.|Stop it and come here.|\
        The next train is at five.|Who is waiting for the bus?|Start the oven in ten minutes.|What are you doing?|\
        Snooze for 1.5 hours.|Snooze for 99999999999 hours.|[unclear] approve billing|Tell shop to [unclear] push.|We should go to shop later.";
    talk.split('|').for_each(|said| assert_eq!(parse(said), None, "{said}"));
}

#[test]
fn the_wake_phrase_must_open_the_utterance() {
    for (said, rest) in
        [("Hey, Vox!", ""), ("hey fox, Who is waiting?", "Who is waiting?"), ("HeyVox a b", "a b")]
    {
        assert_eq!(after_phrase(said, "Hey Vox"), Some(rest), "{said}");
    }
    for said in ["I said hey vox", "Hey folks", "Hey", "hey voxels", ""] {
        assert_eq!(after_phrase(said, "Hey Vox"), None, "{said}");
    }
    assert_eq!(after_phrase("Anything", "?!"), None);
}
