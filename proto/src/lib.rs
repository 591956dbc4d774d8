//! The gRPC contracts, as generated code.

// The generator decides how a oneof is laid out.
#![allow(clippy::large_enum_variant)]

pub mod context;
mod event;
pub mod prompt;
pub mod time;

/// Every Vox descriptor with its comments, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub mod conversation {
    pub mod v1 {
        tonic::include_proto!("vox.conversation.v1");
    }
}

pub mod launcher {
    pub mod v1 {
        tonic::include_proto!("vox.launcher.v1");
    }
}

pub mod playback {
    pub mod v1 {
        tonic::include_proto!("vox.playback.v1");
    }
}

pub mod programs {
    pub mod v1 {
        tonic::include_proto!("vox.programs.v1");
    }
}

pub mod runtime {
    pub mod v1 {
        tonic::include_proto!("vox.runtime.v1");
    }
}

pub mod synth {
    pub mod v1 {
        tonic::include_proto!("vox.synth.v1");
    }
}
