//! `PhoneService`, and the task that follows whichever phone is paired.

mod ntfy;
mod pairing;
mod push;
mod sending;

use std::collections::BTreeSet;

use tokio::sync::watch;
use tonic::{Request, Response};
use vox_proto::conversation::{self as wire, CheckUserRequest, PhoneService};
use vox_runtime::{Answer, Fault, Reason, blocking};

use self::pairing::Pairing;
use crate::told::Told;
use crate::{Channels, Part};

pub struct Phone {
    channels: Channels,
    paired: watch::Sender<Result<Option<Pairing>, Fault>>,
}

impl Phone {
    pub(crate) fn start(channels: Channels) -> Self {
        let (paired, pairings) = watch::channel(Pairing::load(channels.context.home()));
        channels.context.spawn_until_stopped(follow(channels.clone(), pairings));
        Self { channels, paired }
    }

    fn status(&self) -> wire::GetPhoneStatusResponse {
        let (paired, noted) =
            (self.paired.borrow().clone(), self.channels.failures.borrow().clone());
        let noted =
            noted.into_iter().filter(|(part, _)| *part != Part::Banners).map(|(_, fault)| fault);
        let failures = paired.clone().err().into_iter().chain(noted).map(Into::into).collect();
        let pairing = paired.ok().flatten();
        wire::GetPhoneStatusResponse {
            answers: pairing.as_ref().is_some_and(|it| it.buttons.is_some()),
            server: pairing
                .and_then(|it| Some(it.address().ok()?.host().into()))
                .unwrap_or_default(),
            failures,
        }
    }

    async fn keep(&self, pairing: Option<Pairing>) -> Result<(), Fault> {
        let (home, saved) = (self.channels.context.home().clone(), pairing.clone());
        blocking(move || Pairing::save(saved.as_ref(), &home)).await?;
        [Part::Pushes, Part::Buttons].into_iter().for_each(|part| self.channels.note(part, None));
        self.paired.send_modify(|paired| *paired = Ok(pairing));
        Ok(())
    }
}

async fn follow(channels: Channels, mut pairings: watch::Receiver<Result<Option<Pairing>, Fault>>) {
    let pushed = Told::load(channels.context.home(), "pushes.json").await;
    loop {
        let pairing = pairings.borrow_and_update().clone().ok().flatten();
        let serving = async {
            let pairing = pairing.as_ref()?;
            let pushes = sending::push_all(channels.clone(), pairing, &pushed);
            Some(tokio::join!(pushes, sending::take_presses(channels.clone(), pairing, &pushed)))
        };
        tokio::select! {
            changed = pairings.changed() => if changed.is_err() { return },
            Some(_) = serving => {}
        }
        pushed.change(BTreeSet::clear).await;
    }
}

#[tonic::async_trait]
impl PhoneService for Phone {
    async fn pair_phone(
        &self,
        request: Request<wire::PairPhoneRequest>,
    ) -> Answer<wire::PairPhoneResponse> {
        let wire::PairPhoneRequest { server, token, answers, ancestors } = request.into_inner();
        // An agent that could read the topic could approve its own requests.
        self.channels.inbox.check_user(Request::new(CheckUserRequest { ancestors })).await?;
        let pairing = Pairing::new(&server, &token, answers)?;
        ntfy::check(&pairing).await?;
        let url = pairing.address()?.join(&[&pairing.topic], &[]).into();
        self.keep(Some(pairing)).await?;
        Ok(Response::new(wire::PairPhoneResponse { url, status: Some(self.status()) }))
    }

    async fn test_phone(
        &self,
        _: Request<wire::TestPhoneRequest>,
    ) -> Answer<wire::TestPhoneResponse> {
        let paired = self.paired.borrow().clone()?;
        let pairing = paired
            .ok_or_else(|| Reason::NoPhone.because("No phone is paired. Run `vox phone pair`."))?;
        let sent = ntfy::publish(&pairing, &push::test(&pairing)).await.map_err(Fault::from);
        self.channels.note(Part::Pushes, sent.clone().err());
        Ok(sent.map(|()| Response::new(wire::TestPhoneResponse {}))?)
    }

    async fn unpair_phone(
        &self,
        _: Request<wire::UnpairPhoneRequest>,
    ) -> Answer<wire::UnpairPhoneResponse> {
        let was_paired = !matches!(*self.paired.borrow(), Ok(None));
        self.keep(None).await?;
        Ok(Response::new(wire::UnpairPhoneResponse { was_paired }))
    }

    async fn get_phone_status(
        &self,
        _: Request<wire::GetPhoneStatusRequest>,
    ) -> Answer<wire::GetPhoneStatusResponse> {
        Ok(Response::new(self.status()))
    }
}
