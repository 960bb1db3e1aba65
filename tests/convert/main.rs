//! Conversion between versions: by the engine alone, through the webhook on a real server, and `migrate-storage`.

mod annotations;
mod api;
mod certificates;
mod example;
mod handler;
mod lints;
mod migrate;
mod round_trips;
mod server;
mod support;
mod values;
