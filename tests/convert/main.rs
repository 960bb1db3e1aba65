//! Conversion between versions: by the engine alone, through the webhook on a real server, and `migrate-storage`.

mod absence;
mod annotations;
mod api;
mod certificates;
mod embedded;
mod example;
mod flatten;
mod handler;
mod items;
mod kinds;
mod limits;
mod lints;
mod looser;
mod migrate;
mod odd;
mod options;
mod round_trips;
mod server;
mod strays;
mod support;
mod untagged;
mod values;
mod versions;
