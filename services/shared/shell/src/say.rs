//! Joins words into a spoken list.

pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first, last] if !first.contains(" and ") && !first.contains(',') => {
            format!("{first} and {last}")
        }
        [most @ .., last] => format!("{}, and {last}", most.join(", ")),
    }
}

pub(crate) fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
