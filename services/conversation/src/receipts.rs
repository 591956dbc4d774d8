//! Those who have sent an agent something, and wait to hear what became of it.

use tokio::sync::oneshot;
use vox_proto::conversation::Receipt;
use vox_runtime::Fault;

use crate::inbox::Awaited;

pub(crate) type Pending = oneshot::Receiver<Result<Receipt, Fault>>;

#[derive(Default)]
pub(crate) struct Receipts(Vec<(Awaited, oneshot::Sender<Result<Receipt, Fault>>)>);

impl Receipts {
    pub(crate) fn wait_for(&mut self, awaited: Awaited) -> Pending {
        let (to, pending) = oneshot::channel();
        self.0.push((awaited, to));
        pending
    }

    /// `Queued` is the host's word, which is not enough for an agent that could read it at once.
    pub(crate) fn of_prompt(&mut self, label: &str, print: &str, outcome: Result<Receipt, Fault>) {
        let is_settled = |awaited: &Awaited| {
            matches!(awaited, Awaited::Prompt { source, fingerprint, is_at_work }
                if source == label && fingerprint == print
                    && (*is_at_work || !matches!(outcome, Ok(Receipt::Queued))))
        };
        // The same words may have been sent twice, and this is news of one.
        if let Some(at) = self.0.iter().position(|(awaited, _)| is_settled(awaited)) {
            // Some hosts report a prompt as they queue it.
            let (awaited, to) = self.0.remove(at);
            let is_at_work = matches!(awaited, Awaited::Prompt { is_at_work: true, .. });
            drop(to.send(outcome.map(|it| if is_at_work { Receipt::Queued } else { it })));
        }
    }

    /// Tells those whose interruption has worked, and forgets those who have left.
    pub(crate) fn of_interruptions(&mut self, is_at_rest: impl Fn(&str) -> bool) {
        let settled = self.0.extract_if(.., |(awaited, to)| {
            to.is_closed() || matches!(awaited, Awaited::Rest(source) if is_at_rest(source))
        });
        settled.for_each(|(_, to)| _ = to.send(Ok(Receipt::Delivered)));
    }
}

#[cfg(test)]
mod tests {
    use vox_runtime::Reason;

    use super::*;

    #[test]
    fn a_receipt_claims_no_more_than_is_known() {
        let refused = || Err(Reason::NeedsTerminal.because("No."));
        for (is_at_work, print, news, wanted) in [
            (true, "a", Ok(Receipt::Queued), Some(Some(Receipt::Queued))),
            (false, "a", Ok(Receipt::Queued), None),
            (false, "a", Ok(Receipt::Delivered), Some(Some(Receipt::Delivered))),
            (true, "a", Ok(Receipt::Delivered), Some(Some(Receipt::Queued))),
            (true, "b", Ok(Receipt::Delivered), None),
            (true, "a", refused(), Some(None)),
            (false, "a", refused(), Some(None)),
        ] {
            let (mut receipts, source) = (Receipts::default(), "shop".into());
            let awaited = Awaited::Prompt { source, fingerprint: "a".into(), is_at_work };
            let mut pending = receipts.wait_for(awaited);
            receipts.of_prompt("shop", print, news);
            assert_eq!(pending.try_recv().ok().map(Result::ok), wanted);
        }
    }
}
