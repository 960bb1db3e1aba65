use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub port: i32,
}

#[custom_resource(convert(hub = Hub))]
pub struct Spoke {
    #[cr(convert(with = port))]
    pub port: String,
}

mod port {
    pub fn to_hub(text: &str) -> Result<i64, std::num::ParseIntError> {
        text.parse()
    }

    pub fn from_hub(number: i32) -> Result<String, std::convert::Infallible> {
        Ok(number.to_string())
    }
}

fn main() {}
