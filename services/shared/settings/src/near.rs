//! Suggestions for a name that was mistyped.

const MOST: usize = 5;
const CLOSE_ENOUGH: f64 = 0.75;
/// No real name is longer, and comparing takes time in proportion.
const LONGEST_NAME: usize = 200;

/// The known names that are closest to `typed`, best first.
pub(crate) fn near_matches<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let typed: String = typed.chars().take(LONGEST_NAME).flat_map(char::to_lowercase).collect();
    let mut scored: Vec<(f64, &str)> = known
        .map(|name| (likeness(&typed, &name.to_lowercase()), name))
        .filter(|(score, _)| *score >= CLOSE_ENOUGH)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MOST).map(|(_, name)| name).collect()
}

/// A sentence that offers the near matches, or else a few of the names that there are.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let near = near_matches(typed, known.iter().copied());
    if !near.is_empty() {
        return format!("Did you mean {}?", near.join(", "));
    }
    match known.split_at_checked(2 * MOST) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("There are {} and {} more.", first.join(", "), rest.len())
        }
        _ if known.is_empty() => "There are none.".into(),
        _ => format!("Choose from {}.", known.join(", ")),
    }
}

fn likeness(typed: &str, name: &str) -> f64 {
    let part_of_it = if typed.len() >= 3 && name.contains(typed) { CLOSE_ENOUGH } else { 0.0 };
    let by_edits = strsim::normalized_damerau_levenshtein(typed, name);
    strsim::jaro_winkler(typed, name).max(by_edits).max(part_of_it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_gets_the_nearest_name() {
        assert_eq!(did_you_mean("Jhon", ["ljspeech", "john", "cori"]), "Did you mean john?");
    }

    #[test]
    fn a_name_like_no_other_gets_the_list() {
        assert_eq!(did_you_mean("xyz", ["local", "espeak"]), "Choose from local, espeak.");
    }
}
