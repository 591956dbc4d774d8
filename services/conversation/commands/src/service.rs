//! `CommandService`.

use tonic::{Request, Response};
use vox_proto::conversation::{
    CheckUserRequest, CommandService, CommandServiceServer, GetKeyStatusRequest,
    GetKeyStatusResponse, InboxServiceClient, TakeCommandRequest, TakeCommandResponse,
};
use vox_runtime::{Answer, Caller, Replies, Service};

use crate::commands::{Commands, Source};
use crate::hold_to_talk;
use crate::standby::Standby;

pub struct Server {
    commands: Commands,
    keys: Standby,
}

/// Starts the service, and takes the hold-to-talk keys whenever they are set.
pub fn service(commands: Commands) -> CommandServiceServer<Server> {
    CommandServiceServer::new(Server { keys: hold_to_talk::start(commands.clone()), commands })
}

#[tonic::async_trait]
impl CommandService for Server {
    type TakeCommandStream = Replies<TakeCommandResponse>;

    async fn take_command(
        &self,
        request: Request<TakeCommandRequest>,
    ) -> Answer<Self::TakeCommandStream> {
        let (caller, commands) = (Caller::of(&request)?, self.commands.clone());
        let TakeCommandRequest { ancestors, playback, environment, push_to_talk } =
            request.into_inner();
        caller.may_name(playback.as_ref())?;
        let inbox = commands.context.connect(Service::Conversation, None).await?;
        InboxServiceClient::new(inbox).check_user(CheckUserRequest { ancestors }).await?;
        let source = Source { playback, push_to_talk, variables: environment, ..Source::default() };
        Ok(Response::new(Service::Conversation.reply(
            &self.commands.context,
            caller,
            1,
            async move |to| {
                let _under_way = commands.begin();
                let done = match commands.listener.shortcut.press() {
                    Some(started) => commands.run(started, source).await?,
                    None => TakeCommandResponse::default(),
                };
                to.send(done).await;
                Ok(())
            },
        )))
    }

    async fn get_key_status(
        &self,
        _: Request<GetKeyStatusRequest>,
    ) -> Answer<GetKeyStatusResponse> {
        Ok(Response::new(GetKeyStatusResponse { failure: self.keys.failure().map(Into::into) }))
    }
}
