//! Ending an agent together with what it has started.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use vox_platform::process::{Process, Signal, running, signal_group};

/// How long it has to save its session.
const GRACE: Duration = Duration::from_secs(2);

/// `leader` leads its process group.
pub(crate) async fn end(leader: u32) {
    let found = tokio::task::spawn_blocking(move || groups_under(leader, &running())).await;
    let mut groups = found.unwrap_or_else(|_| [leader].into());
    for signal in [Signal::TERM, Signal::KILL] {
        groups.retain(|group| signal_group(*group, Some(signal)));
        let start = Instant::now();
        while signal == Signal::TERM && !groups.is_empty() && start.elapsed() < GRACE {
            sleep(Duration::from_millis(20)).await;
            groups.retain(|group| signal_group(*group, None));
        }
    }
}

/// Agents give their commands groups of their own. A daemon that one has started is not its own.
fn groups_under(leader: u32, all: &[Process]) -> BTreeSet<u32> {
    let (mut family, mut unvisited) = (BTreeSet::from([leader]), vec![leader]);
    while let Some(parent) = unvisited.pop() {
        let children = all.iter().filter(|it| it.parent == parent && it.name != "voxd");
        unvisited.extend(children.map(|child| child.id).filter(|id| family.insert(*id)));
    }
    let members = all.iter().filter(|process| family.contains(&process.id));
    members.map(|process| process.group).chain([leader]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agents_commands_go_with_it_and_a_daemon_stays() {
        let all = [
            (10, "claude", 9, 10),
            (11, "bash", 10, 11),
            (12, "vox", 10, 10),
            (13, "voxd", 12, 13),
            (14, "tmux", 13, 13),
            (20, "other", 9, 20),
        ];
        let all =
            all.map(|(id, name, parent, group)| Process { id, name: name.into(), parent, group });
        assert_eq!(groups_under(10, &all), [10, 11].into());
    }
}
