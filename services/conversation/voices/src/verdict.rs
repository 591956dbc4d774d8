//! What a score says about who spoke.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Owner,
    /// A longer phrase may settle it.
    Doubtful,
    Other,
}

struct Rule {
    from_seconds: f32,
    owner_from: f32,
    other_below: f32,
}

/// The longest first. Less speech scores lower, far more so for the owner than for others.
const RULES: [Rule; 3] = [
    Rule { from_seconds: 2.5, owner_from: 0.45, other_below: 0.35 },
    Rule { from_seconds: 1.2, owner_from: 0.45, other_below: 0.2 },
    // In noise, the owner's single word can score as low as anyone's.
    Rule { from_seconds: 0.15, owner_from: 0.4, other_below: f32::NEG_INFINITY },
];

/// What cannot be judged is doubtful, as is a score that is not a number.
pub fn judge(score: f32, seconds_of_speech: f32) -> Verdict {
    match RULES.iter().find(|rule| seconds_of_speech >= rule.from_seconds) {
        Some(rule) if (rule.owner_from..=1.0).contains(&score) => Verdict::Owner,
        Some(rule) if score < rule.other_below => Verdict::Other,
        _ => Verdict::Doubtful,
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Doubtful, Other, Owner};
    use super::*;

    #[test]
    fn more_speech_leaves_less_doubt() {
        let verdicts = |seconds| [0.1, 0.3, 0.42, 0.5].map(|score| judge(score, seconds));
        assert_eq!(verdicts(0.1), [Doubtful; 4]);
        assert_eq!(verdicts(0.4), [Doubtful, Doubtful, Owner, Owner]);
        assert_eq!(verdicts(1.5), [Other, Doubtful, Doubtful, Owner]);
        assert_eq!(verdicts(3.0), [Other, Other, Doubtful, Owner]);
    }

    #[test]
    fn nonsense_is_never_the_owner() {
        for (score, seconds) in
            [(f32::NAN, 3.0), (f32::INFINITY, 3.0), (0.9, f32::NAN), (0.9, -1.0)]
        {
            assert_eq!(judge(score, seconds), Doubtful);
        }
    }
}
