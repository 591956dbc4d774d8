//! Numbers phonemes the way a voice was trained to see them.

use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::config::Config;

pub(crate) struct Symbols {
    ids: HashMap<char, Vec<i32>>,
    /// The longest first.
    clusters: Vec<(String, Vec<i32>)>,
    pad: Vec<i32>,
    start: Vec<i32>,
    end: Vec<i32>,
}

/// A phrase as the network's input.
pub(crate) struct Sequence {
    pub(crate) ids: Vec<i32>,
    pub(crate) words: Vec<SoundedWord>,
}

/// A run of phonemes between spaces, which need not be one written word.
pub struct SoundedWord {
    pub phonemes: usize,
    /// The number of ids up to the end of its last phoneme.
    pub end: usize,
}

impl Symbols {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let table = &config.phoneme_id_map;
        let marker = |name: &str| match table.get(name) {
            Some(ids) if !ids.is_empty() => Ok(ids.clone()),
            _ => Err(format!("phoneme_id_map lacks {name:?}")),
        };
        let (pad, start, end) = (marker("_")?, marker("^")?, marker("$")?);

        let replaced = config.phoneme_map.iter().map(|(phoneme, replacements)| {
            let ids = replacements.iter().filter_map(|other| table.get(other));
            (phoneme, ids.cloned().collect::<Vec<_>>().join(&pad[..]))
        });
        let mut ids: HashMap<char, Vec<i32>> = table
            .iter()
            .map(|(phoneme, ids)| (phoneme, ids.clone()))
            .chain(replaced)
            .filter_map(|(phoneme, ids)| Some((phoneme.parse().ok()?, ids)))
            .collect();
        // Text must not be able to forge the markers that frame it.
        ids.retain(|_, ids| !ids.is_empty() && ![&pad, &start, &end].contains(&&*ids));
        let clusters = config.vowel_clusters.iter().flatten().map(|vowels| vowels.concat());
        let mut clusters: Vec<_> = clusters
            .filter(|cluster| cluster.chars().count() > 1)
            .filter_map(|cluster| table.get(&cluster).map(|ids| (cluster, ids.clone())))
            .collect();
        clusters.sort_by_key(|(cluster, _)| Reverse(cluster.len()));
        Ok(Self { ids, clusters, pad, start, end })
    }

    pub(crate) fn knows(&self, letter: char) -> bool {
        let base = std::iter::once(letter).nfd().next().unwrap_or(letter);
        self.ids_of(base).is_some()
    }

    /// Leaves out the symbols that the voice does not know.
    pub(crate) fn sequence(&self, phonemes: &str) -> Sequence {
        let mut ids = [&self.start[..], &self.pad].concat();
        let mut words = Vec::new();
        for (index, written) in phonemes.split_whitespace().enumerate() {
            let mut word = SoundedWord { phonemes: 0, end: 0 };
            let space = (index > 0).then_some(' ');
            let symbols: String = space.into_iter().chain(written.nfd()).collect();
            let mut rest = symbols.as_str();
            while let Some(symbol) = rest.chars().next() {
                let cluster = self.clusters.iter().find(|(it, _)| rest.starts_with(it.as_str()));
                rest = &rest[cluster.map_or(symbol.len_utf8(), |(it, _)| it.len())..];
                let Some(known) = cluster.map(|(_, ids)| ids).or_else(|| self.ids_of(symbol))
                else {
                    continue;
                };
                ids.extend(known.iter().chain(&self.pad));
                if symbol.is_alphanumeric() {
                    word.phonemes += usize::from(!"ˈˌː".contains(symbol));
                    word.end = ids.len();
                }
            }
            if word.phonemes > 0 {
                words.push(word);
            }
        }
        ids.extend(&self.end);
        Sequence { ids, words }
    }

    fn ids_of(&self, symbol: char) -> Option<&Vec<i32>> {
        let lower_case = || self.ids.get(&symbol.to_lowercase().next()?);
        self.ids.get(&symbol).or_else(lower_case)
    }
}
