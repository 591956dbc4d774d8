//! Why a setting was not changed.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    BadValue(String),
    #[error("{0}")]
    WrongPlace(String),
    #[error("{0}.")]
    File(#[from] std::io::Error),
}
