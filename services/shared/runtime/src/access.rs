//! Who may do what: scopes, the tokens that carry them, and the caller that a service sees.

mod caller;
mod gate;
mod methods;
mod scope;
mod secret;
mod tokens;

pub(crate) use self::caller::ON_BEHALF_OF;
pub use self::caller::{Caller, Party};
pub(crate) use self::gate::Gate;
pub(crate) use self::methods::{Need, grpc_names, need_of, topic_of};
pub use self::scope::Scope;
pub(crate) use self::secret::{Kind, owner};
pub use self::tokens::{Grant, Tokens};
