//! Where the server listens, and whether it asks who is there.

use std::net::{SocketAddr, TcpListener};

use clap::Args;

use crate::error::{Error, Result};

#[derive(Args)]
pub struct Listen {
    /// Any address but loopback requires sign-in; port 0 takes any free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// Require sign-in on loopback too: behind a proxy, or on a shared machine
    #[arg(long)]
    require_sign_in: bool,
}

/// Only [`bind`] makes one, so none that other machines can reach is without sign-in.
pub struct Listener {
    pub(super) socket: TcpListener,
    pub(super) sign_in: bool,
}

/// Comes before any long work, so that a taken port is noticed at once.
pub fn bind(&Listen { listen, require_sign_in }: &Listen) -> Result<Listener> {
    let socket = TcpListener::bind(listen).map_err(|cause| {
        Error::Refused(format!("cannot listen on {listen}: {cause}. Choose another with --listen"))
    })?;
    socket.set_nonblocking(true)?;
    Ok(Listener { socket, sign_in: require_sign_in || !listen.ip().is_loopback() })
}
