//! Whole expressions that need no data. `tests/oracle` compares many more with a real server.

use std::rc::Rc;

use crdsmith_rules::Kubernetes;

use crate::error::{Outcome, RuntimeError, failure};
use crate::evaluator::evaluate;
use crate::host::Host;
use crate::meter::Meter;
use crdsmith_cel::Expect;
use crdsmith_cel::compile;
use crdsmith_cel::types::{Form, Schema, Type};

const HOST: Host = Host {
    has_format: |format, text| format == text,
};

/// Runs a rule on the int 0.
fn run(rule: &str) -> Outcome<bool> {
    let schema = Rc::new(Schema {
        form: Form::Scalar(Type::Int),
        max_size: 0,
        min_bytes: 1,
        id: 0,
    });
    let program = compile(rule, &schema, Expect::Bool, false, Kubernetes::NEWEST).expect(rule);
    evaluate(&program, &0_i64.into(), None, HOST, &mut Meter::default())?.bool()
}

fn assert_all_hold(rules: &[&str]) {
    for rule in rules {
        assert_eq!(run(rule), Ok(true), "{rule}");
    }
}

#[test]
fn the_list_extensions_build_new_lists() {
    assert_all_hold(&[
        "lists.range(3) == [0, 1, 2] && lists.range(-1) == []",
        "[1, 2, 3, 4].slice(1, 3) == [2, 3] && [1].slice(1, 1) == []",
        "[[1], [], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten(2) == [1, 2]",
        "[5, 3, 1].reverse() == [1, 3, 5] && ['b', 'b', 'a', 'b'].distinct() == ['b', 'a']",
        "['b', 'c', 'a'].sort() == ['a', 'b', 'c']",
        "['ccc', 'a', 'bb'].sortBy(x, x.size()) == ['a', 'bb', 'ccc']",
    ]);
    for failing in [
        "[1].slice(0, 2) == []",
        "[1].slice(1, 0) == []",
        "[[1]].flatten(-1) == []",
        "[dyn(1), dyn('a')].sort() == []",
        "[1.0, 0.0 / 0.0].sort() == []",
        "lists.range(9223372036854775807) == []",
    ] {
        assert!(run(failing).is_err(), "{failing}");
    }
}

#[test]
fn a_deciding_term_absorbs_an_error() {
    assert_all_hold(&["1 / self > 0 || true", "[0, 1].exists(x, 1 / x > 0)"]);
    assert_eq!(
        run("1 / self > 0 || false"),
        Err(failure("division by zero"))
    );
    assert_eq!(
        run("-9223372036854775808 % -1 == 0"),
        Err(failure("integer overflow"))
    );
}

#[test]
fn a_named_zone_is_unknown_even_beside_an_error() {
    let outcome = run("1 / self > 0 || timestamp(0).getHours('Europe/Paris') == 1");
    assert!(matches!(outcome, Err(RuntimeError::Unsupported(_))));
}

#[test]
fn the_calendar_reaches_past_both_ends_of_the_range() {
    assert_all_hold(&[
        "timestamp('9999-12-31T23:59:59Z').getDayOfYear() == 364",
        "timestamp('9999-12-31T23:59:59Z').getFullYear('+01:00') == 10000",
        "timestamp('0001-01-01T00:00:00Z').getFullYear('-00:01') == 0",
        "timestamp('0001-01-01T00:00:00Z').getDayOfWeek() == 1",
        "timestamp('2024-03-01T00:10:00Z').getDate('-00:30') == 29",
        "timestamp('1969-12-31T23:59:59.25Z').getMilliseconds() == 250",
        "duration('-90m').getHours() == -1",
    ]);
}

#[test]
fn strings_count_characters() {
    assert_all_hold(&[
        "'éaéa'.indexOf('a', 2) == 3",
        "'éaéa'.lastIndexOf('a', 2) == 1",
        "'éa'.lastIndexOf('') == 2",
        "'éab'.split('', 2) == ['é', 'ab']",
        "'%.1f %x'.format([-1234567.25, -255]) == '-1,234,567.2 -ff'",
        r#"'%s'.format([{'a': ['\x01\n']}]) == r'{"a":["\x01\n"]}'"#,
    ]);
}

#[test]
fn patterns_are_run_and_formats_come_from_the_host() {
    assert_all_hold(&[
        "'a1b22c3'.findAll('[0-9]+', 2) == ['1', '22']",
        "!format.uuid().validate('uuid').hasValue()",
        "format.uuid().validate('other').hasValue()",
        "!format.dns1123LabelPrefix().validate('web-').hasValue()",
    ]);
}

#[test]
fn library_types_keep_the_oddities_of_go() {
    assert_all_hold(&[
        "quantity('1Ki').asInteger() == 1024",
        "quantity('1.5Ki') == quantity('1536') && !quantity('1.5Ki').isInteger()",
        "!quantity('500m').add(quantity('500m')).isInteger()",
        "isQuantity('Ki') && !isQuantity('')",
        "semver('v01.2', true) == semver('1.2.0+build')",
        "semver('1.0.0-2').isLessThan(semver('1.0.0-a'))",
        "url('https://me@[::1]:80/a b').getHostname() == '::1'",
        "url('/a b?k=1&k=2&x;y').getQuery() == {'k': ['1', '2']}",
        "cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8')",
        "!isIP('::ffff:1.2.3.4')",
    ]);
}
