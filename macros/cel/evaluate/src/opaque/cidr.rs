//! IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The server refuses an IPv4 address in IPv6 form.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    let address: IpAddr = text.parse().ok()?;
    (address.to_canonical() == address).then_some(address)
}

/// A range of addresses, such as `10.0.0.0/8`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cidr {
    /// As written, so it may have bits beyond the prefix.
    pub(crate) address: IpAddr,
    /// The length of the prefix.
    pub(crate) bits: u8,
}

impl Cidr {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let address = parse_ip(address)?;
        let bits: u8 = length.parse().ok()?;
        let is_canonical = bits.to_string() == length;
        let most = if address.is_ipv4() { 32 } else { 128 };
        (is_canonical && bits <= most).then_some(Self { address, bits })
    }

    /// The same range, written with its first address.
    pub(crate) fn masked(self) -> Self {
        let address = self.mask(self.address);
        Self { address, ..self }
    }

    pub(crate) fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }

    pub(crate) fn covers(self, other: Self) -> bool {
        self.bits <= other.bits && self.contains(other.address)
    }

    fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.unbounded_shr(self.bits.into());
        match address {
            IpAddr::V4(v4) => (v4 & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
            IpAddr::V6(v6) => (v6 & Ipv6Addr::from_bits(mask)).into(),
        }
    }
}
