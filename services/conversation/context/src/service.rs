//! `ContextService`.

use tonic::{Request, Response};
use vox_proto::conversation::{
    ClearContextRequest, ClearContextResponse, ContextService, ContextServiceServer,
    GetContextStatusRequest, GetContextStatusResponse, ReadContextRequest, ReadContextResponse,
};
use vox_runtime::{Answer, Fault, Reason};

use crate::{Part, Reader, Store};

const USUAL_TURNS: usize = 3;
const LONGEST_QUERY: usize = 1024;

pub fn service(store: Store) -> ContextServiceServer<Store> {
    ContextServiceServer::new(store)
}

impl Store {
    async fn meant_by(&self, request: &ReadContextRequest) -> Result<String, Fault> {
        if let Some(named) = [&request.session, &request.reader].iter().find(|id| !id.is_empty()) {
            return Ok((*named).clone());
        }
        let latest = match self.latest(Some(request.folder.clone().into())).await {
            None => self.latest(None).await,
            here => here,
        };
        latest.map(|place| place.session).ok_or_else(|| {
            Reason::UnknownSession.because(
                "No session's context is kept yet. Run an agent in a repo after `vox enable`.",
            )
        })
    }
}

#[tonic::async_trait]
impl ContextService for Store {
    async fn read_context(
        &self,
        request: Request<ReadContextRequest>,
    ) -> Answer<ReadContextResponse> {
        let request = request.into_inner();
        if request.query.len() > LONGEST_QUERY {
            return Err(Reason::BadRequest
                .because("The limit of a search is 1 KiB. Use fewer words.")
                .into());
        }
        let session = self.meant_by(&request).await?;
        let reader =
            if request.reader.is_empty() { Reader::User } else { Reader::Session(request.reader) };
        let part = match request.turns {
            _ if !request.query.trim().is_empty() => Part::Search(request.query),
            0 => Part::Recent(USUAL_TURNS),
            turns => Part::Recent(turns as usize),
        };
        Ok(Response::new(self.read(reader, &session, part).await?))
    }

    async fn clear_context(
        &self,
        request: Request<ClearContextRequest>,
    ) -> Answer<ClearContextResponse> {
        let session = Some(request.into_inner().session).filter(|id| !id.is_empty());
        let sessions = self.0.ask(move |store| store.clear(session.as_deref())).await??;
        Ok(Response::new(ClearContextResponse { sessions }))
    }

    async fn get_context_status(
        &self,
        _: Request<GetContextStatusRequest>,
    ) -> Answer<GetContextStatusResponse> {
        Ok(Response::new(self.0.ask(|store| store.status()).await?))
    }
}
