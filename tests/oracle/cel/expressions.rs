//! Random expressions over a type: well typed, or nearly so.

use std::collections::HashMap;
use std::str::Chars;

use fastrand::Rng;

use super::schemas::{TEXTS, Ty, pick};

/// The code of a type, then a form that has that type. In a form, `$` and a code stand for an expression, `@` and a code
/// declare a variable, `T` stands for a string, and backticks hold choices. In a code, `A` and `B` are any type.
const FORMS: &str = r#"
b `true;false`
i `0;1;2;3;-1;0x10;9223372036854775807`
u `0u;2u;18446744073709551615u`
d `0.0;2.0;-1.5;.25;1e6;1234.5e-9`
s T
s `"\x41\n";r'\d';'''a'b''';'\u00e9'`
y `b'';b'abc';b"\xff\001"`
t timestamp(`'2024-02-29T23:59:58.5+01:00';'1970-01-01T00:00:00Z';'0001-01-01T00:00:00Z';86400`)
r duration('`90s;-1.5h;0;1ms`')
q quantity('`1Gi;500m;1000m;1k;1.5Gi;-2e3;0;1.5;8Ei;0.1n;123456789012345678901`')
v semver('`1.2.3;1.2.3-rc.1;1.2.3-rc.a+b;0.10.0`')
p ip('`10.0.0.1;127.0.0.1;::;fe80::1;224.0.0.1;ff02::1;2001:db8:0:0:1::1;255.255.255.255`')
c cidr('`10.0.0.0/8;10.1.2.3/24;::/0;0.0.0.0/0;fe80::1/64`')
w url('`https://a.io:80/x%2Fy?k=1&k=2+3;/é?a;http://[::1]/#f;//h/p;A:b`')
f format.`dns1123Label;dns1123Subdomain;dns1035Label;qualifiedName;dns1123LabelPrefix;dns1123SubdomainPrefix`()
f format.`dns1035LabelPrefix;labelValue;uri;uuid;byte;date;datetime`()
x dyn(`1;'a';2.0`)
LA []
MA {}
OA optional.none()
A ($b ? $A : $A)
A $LA[`0;0;1;$i`]
A $MA`['a'];.a;[$s]`
A $OA.`value();orValue($A);orValue($A)`
x dyn($A)
b !$b
b ($b `&&;||` $b)
b ($A `==;!=` $A)
b ($A `==;!=` $A)
b ($x `==;!=;<;>=` `$i;$s;$d;$x;null`)
b (`$i;$u;$d` `<;<=;>;>=` `$i;$u;$d`)
b (`$s < $s;$y >= $y;$t < $t;$r <= $r;$b > $b`)
b (`$A in $LA;$s in $MA;$A in [$A, $A];$i in {1: 2}`)
b (type($A) == `int;string;list;map;type($B);google.protobuf.Duration;net.IP;optional_type;null_type`)
b has($MA.a)
b $LA.`all;exists;exists_one;existsOne`(@A, $b)
b $LA.`all;exists;exists_one;existsOne`(@A, $b)
b $LA.`all;exists;existsOne`(@i, @A, $b)
b $MA.`all;exists;exists_one`(@s, `$b;@A, $b`)
b $s.`contains;startsWith;endsWith`($s)
b `$s.matches(;matches($s, ``'^[a-z]+$';r'\d+';'(?i)A.';$s`)
b `isURL;isIP;isCIDR;isQuantity;isSemver;ip.isCanonical;bool`($s)
b isSemver($s, $b)
b `$Li;$Ls;$Ld;$Lt;$Lx`.isSorted()
b sets.`contains;equivalent;intersects`($LA, $LA)
b $OA.hasValue()
b `$q.isInteger();$q.isLessThan($q);$v.isGreaterThan($v);$q == $q;$v == $v;$w == $w;$f == $f;$p == $p;$c != $c`
b $p.`isUnspecified;isLoopback;isLinkLocalMulticast;isLinkLocalUnicast;isGlobalUnicast`()
b $c.`containsIP($p);containsIP($s);containsCIDR($c);containsCIDR($s)`
b $f.validate($s).hasValue()
i ($i `+;-;*;/;%` `$i;$i;$x`)
i -$i
i `size($s);$y.size();size($LA);$LA.size();$MA.size();size($x)`
i int(`$s;$d;$u;$t;$r;$x`)
i $s.`indexOf;lastIndexOf`($s`;, $i`)
i $LA.`indexOf;lastIndexOf`($A)
i $Li.`sum;min;max`()
i $t.`getFullYear;getMonth;getDayOfYear;getDayOfMonth;getDate;getDayOfWeek;getHours;getMinutes`(`;'UTC';'-02:30'`)
i `$t;$r`.`getHours;getMinutes;getSeconds;getMilliseconds`()
i `sign($q);$q.asInteger();$q.compareTo($q);$v.compareTo($v);$v.major();$v.minor();$v.patch()`
i `$p.family();$c.prefixLength()`
u `uint($i);uint($d);uint($s);($u + $u);($u - $u);($u * $u);($u % $u)`
d ($d `+;-;*;/` $d)
d `double($i);double($s);double($u);-$d;$Ld.sum();$Ld.max();$q.asApproximateFloat()`
s ($s + `$s;$s;$x`)
s string(`$i;$u;$d;$b;$y;$t;$r;$p;$c;$x;$s`)
s $s.`lowerAscii();upperAscii();trim();charAt($i);substring($i);substring($i, $i);find('[a-z]+');find($s)`
s $s.replace($s, $s`;, $i`)
s `$Ls.join();$Ls.join($s);$Ls.min();strings.quote($s)`
s `'%s'.format([$A]);'%d%% %x'.format([$i, $s]);'%.2f %b'.format([$d, $b]);'%o %X'.format([$u, $i]);$s.format($Li)`
s $w.`getScheme;getHost;getHostname;getPort;getEscapedPath`()
y `bytes($s);($y + $y)`
t `($t + $r);($r + $t);($t - $r);timestamp($s);timestamp($i);$Lt.max()`
r `($r + $r);($r - $r);($t - $t);duration($s);$Lr.sum()`
q `quantity($s);$q.add($q);$q.sub($q);$q.add($i);$q.sub($i)`
v `semver($s);semver($s, true)`
p `ip($s);$c.ip()`
c `cidr($s);$c.masked()`
w url($s)
Of format.named(`'uuid';'named';$s`)
Ls `$s.split($s);$s.split($s, $i);$s.findAll('[a-z]?');$s.findAll('.', $i);$MA.map(@s, $s);$MA.filter(@s, $b)`
MLs $w.getQuery()
LA `[$A];[$A, $A,];[?$OA, $A]`
LA ($LA + $LA)
LA $LA.filter(@A, $b)
LA $LB.map(@B, `$A;$b, $A`)
LA `$LB.transformList(@i;$MB.transformList(@s`, @B, `$A;$b, $A`)
LA `optional.unwrap($LOA);$LOA.unwrapOpt()`
MA `{'a': $A};{$s: $A};{?'a': $OA}`
MA $MB.transformMap(@s, @B, `$A;$b, $A`)
MA $MB.transformMapEntry(@s, @B, {$s: $A})
OA optional.`of;ofNonZeroValue`($A)
OA `$LA[?$i];$MA[?$s];$MA.?a;$OMA.a;$OLA[0];$LA.first();$LA.last();$OA.or($OA)`
OA `$OB.optMap(@B, $A);$OB.optFlatMap(@B, $OA)`
"#;

/// What a slip of the hand puts into an expression.
const SLIPS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    "?",
    ":",
    "!",
    "-",
    "=",
    "'",
    "\"",
    "\\",
    " ",
    "_",
    "u",
    "r",
    "b",
    "e",
    "0",
    "0x",
    "1.",
    "é",
    "\n",
    "//",
    "`",
    " in ",
    " and ",
    "null",
    "self",
    ".if",
    "has",
    ".size()",
    ".sort()",
    ".reverse()",
    "[0]",
];

/// Deletes, inserts or replaces something at one place.
pub fn slip(rng: &mut Rng, source: &mut String) {
    let start = source.floor_char_boundary(rng.usize(..=source.len()));
    let end = source.ceil_char_boundary(start + rng.usize(..2));
    source.replace_range(
        start..end,
        rng.choice(SLIPS).filter(|_| rng.u8(..3) > 0).unwrap_or(&""),
    );
}

/// Whether `ty` fits `code`, given what `A` and `B` stand for.
fn fits(code: &str, ty: &Ty, bound: &mut HashMap<char, Ty>) -> bool {
    match (code.as_bytes(), ty) {
        (b"A", _) => bound.insert('A', ty.clone()).is_none(),
        ([letter], Ty::Scalar(own)) => char::from(*letter) == *own,
        ([letter, ..], Ty::Of(own, part)) => {
            char::from(*letter) == *own && fits(&code[1..], part, bound)
        }
        _ => false,
    }
}

pub struct Writer<'r> {
    rng: &'r mut Rng,
    /// The values within reach, and their types.
    scope: Vec<(String, Ty)>,
    /// One subexpression in this many has a type at random, or none if it is 0.
    pub mistakes: u8,
}

impl<'r> Writer<'r> {
    pub fn new(rng: &'r mut Rng) -> Self {
        Self {
            rng,
            scope: Vec::new(),
            mistakes: 0,
        }
    }

    /// Brings a value and its fields within reach.
    pub fn declare(&mut self, path: &str, ty: &Ty) {
        self.scope.push((path.to_owned(), ty.clone()));
        let Ty::Object(fields) = ty else { return };
        for (wire, field) in fields.iter() {
            let bare = *wire == "namespace" && self.rng.bool();
            let name = if bare {
                wire.to_string()
            } else {
                crdsmith_cel::escape(wire).unwrap()
            };
            self.declare(&format!("{path}.{name}"), field);
            match self.rng.u8(..4) {
                0 => self
                    .scope
                    .push((format!("has({path}.{name})"), Ty::Scalar('b'))),
                1 => self
                    .scope
                    .push((format!("{path}.?{name}"), Ty::Of('O', field.clone().into()))),
                _ => {}
            }
        }
    }

    /// A type that is likely to be within reach, or the type of the elements of one that is.
    pub fn some_type(&mut self, inside: Option<char>) -> Ty {
        let part = |ty: &Ty| match (ty, inside) {
            (_, None) => Some(ty.clone()),
            (Ty::Of(outer, part), Some(wanted)) if *outer == wanted => Some(Ty::clone(part)),
            _ => None,
        };
        let reachable: Vec<Ty> = self.scope.iter().filter_map(|(_, ty)| part(ty)).collect();
        if reachable.is_empty() || self.rng.u8(..5) == 0 {
            return Ty::Scalar(char::from(*pick(self.rng, b"biiudsssytrxqp")));
        }
        pick(self.rng, &reachable).clone()
    }

    pub fn write(&mut self, ty: &Ty, depth: u32) -> String {
        let mistaken = self.mistakes > 0 && self.rng.u8(..self.mistakes) == 0;
        let ty = &if mistaken {
            self.some_type(None)
        } else {
            ty.clone()
        };
        let paths: Vec<&String> = self
            .scope
            .iter()
            .filter(|(_, own)| own == ty)
            .map(|(path, _)| path)
            .collect();
        let wanted = if depth == 0 {
            5
        } else if matches!(ty, Ty::Scalar(_)) {
            1
        } else {
            4
        };
        if !paths.is_empty() && self.rng.u8(..6) < wanted {
            return pick(self.rng, &paths).to_string();
        }
        let forms = FORMS.lines().filter_map(|line| line.split_once(' '));
        let is_leaf = |form: &str| !form.contains('$');
        let forms: Vec<_> = forms
            .filter(|(code, form)| {
                is_leaf(form) == (depth == 0) && fits(code, ty, &mut HashMap::new())
            })
            .collect();
        if forms.is_empty() {
            return paths.first().map_or("dyn(self)", |path| path).to_owned();
        }
        let (code, form) = *pick(self.rng, &forms);
        let mut bound = HashMap::new();
        fits(code, ty, &mut bound);
        let choose = |(at, part): (usize, &'static str)| match at % 2 {
            0 => part,
            _ => *pick(self.rng, &part.split(';').collect::<Vec<_>>()),
        };
        let form: String = form.split('`').enumerate().map(choose).collect();
        self.fill(&form, &mut bound, depth.saturating_sub(1))
    }

    fn fill(&mut self, form: &str, bound: &mut HashMap<char, Ty>, depth: u32) -> String {
        if form == "T" {
            return format!("'{}'", pick(self.rng, TEXTS));
        }
        let outer = self.scope.len();
        let mut text = String::new();
        let mut rest = form.chars();
        while let Some(next) = rest.next() {
            match next {
                '$' if !rest.as_str().starts_with('\'') => {
                    let ty = self.code(&mut rest, bound, None);
                    let depth = self.rng.u32(depth / 2..=depth);
                    text += &self.write(&ty, depth);
                }
                '@' => {
                    let name = format!("v{}", self.scope.len());
                    let ty = self.code(&mut rest, bound, None);
                    // Several times, so that it is likely to be used.
                    for _ in 0..3 {
                        self.declare(&name, &ty);
                    }
                    text += &name;
                }
                _ => text.push(next),
            }
        }
        self.scope.truncate(outer);
        text
    }

    fn code(
        &mut self,
        rest: &mut Chars<'_>,
        bound: &mut HashMap<char, Ty>,
        inside: Option<char>,
    ) -> Ty {
        match rest.next().unwrap() {
            outer @ ('L' | 'M' | 'O') => Ty::Of(outer, self.code(rest, bound, Some(outer)).into()),
            any @ ('A' | 'B') => bound
                .entry(any)
                .or_insert_with(|| self.some_type(inside))
                .clone(),
            letter => Ty::Scalar(letter),
        }
    }
}
