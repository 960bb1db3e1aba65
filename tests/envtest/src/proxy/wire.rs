//! Carries a connection's bytes, until the weather stalls or cuts it.

use tokio::io::{DuplexStream, copy_bidirectional};
use tokio::net::TcpStream;
use tokio::sync::watch::Receiver;

use super::weather::Weather;

pub(super) async fn carry(
    mut client: TcpStream,
    mut gateway: DuplexStream,
    mut weather: Receiver<Weather>,
) {
    let at_start = *weather.borrow();
    let is_cut = |now: &Weather| now.cuts > at_start.cuts;
    let is_disturbed =
        |now: &Weather| now.is_stalled || now.stalls > at_start.stalls || is_cut(now);
    tokio::select! {
        biased;
        _ = weather.wait_for(is_disturbed) => {}
        _ = copy_bidirectional(&mut client, &mut gateway) => return,
    }
    // The client's end stays open, and hears no more.
    drop(gateway);
    let _ = weather.wait_for(is_cut).await;
}
