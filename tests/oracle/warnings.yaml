# The cases of `warnings.rs`, whose struct `Case` says what each key is. `rules` is short for `x-kubernetes-validations`.
# A case with no `warns` is near a slip, and must draw nothing.
---
warns: status_without_subresource
root: {properties: {status: {type: object, properties: {count: {type: integer, default: 0}}}}}
mend: ['"served":true', '"served":true,"subresources":{"status":{}}']
fails: {write_status: {}}
---
warns: broken_scale
spec:
  properties: {count: {type: integer, minimum: 0}}
root: {properties: {status: {type: object, properties: {count: {type: integer, default: 0}}}}}
version: {subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count}}}
mend: ['"minimum":0', '"default":1']
fails: {read_scale: {}}
---
warns: broken_scale
spec:
  properties: {count: {type: integer, rules: [{rule: "self == oldSelf"}]}}
  required: [count]
root: {properties: {status: {type: object, properties: {count: {type: integer, default: 0}}}}}
version: {subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count}}}
mend: ['self == oldSelf', 'self >= oldSelf']
fails: {scale: {count: 1}}
---
warns: builtin_column
spec:
  properties: {name: {type: string, maxLength: 20}}
version: {additionalPrinterColumns: [{name: Name, type: string, jsonPath: ".spec.name"}]}
mend: ['"Name"', '"Target"']
---
warns: blank_column
version: {additionalPrinterColumns: [{name: In, type: string, jsonPath: ".metadata.namespace"}]}
---
warns: blank_column
spec:
  properties: {runs: {type: array, items: {type: object, properties: {mode: {type: string, enum: [Full, Incremental]}}}}}
version: {additionalPrinterColumns: [{name: Run, type: string, jsonPath: ".spec.runs[?(@.mode=='full')].mode"}]}
mend: ['''full''', '''Full''']
fails: {show: [{runs: [{mode: Full}]}, Full]}
---
warns: blank_column
spec:
  properties: {size: {x-kubernetes-int-or-string: true, maxLength: 20, pattern: '^[0-9]+([KMG]i)?$'}}
version: {additionalPrinterColumns: [{name: Size, type: integer, jsonPath: ".spec.size"}]}
mend: ['"type":"integer"', '"type":"string"']
fails: {show: [{size: 1Gi}, 1Gi]}
---
warns: blank_column
spec:
  properties: {day: {type: string, format: date}}
version: {additionalPrinterColumns: [{name: Day, type: date, jsonPath: ".spec.day"}]}
mend: ['"type":"date"', '"type":"string"']
fails: {show: [{day: "2001-02-03"}, "2001-02-03"]}
---
warns: unmergeable_set
spec: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, required: [a], properties: {a: {type: integer}}}}
mend: ['"set"', '"map","x-kubernetes-list-map-keys":["a"]']
fails: {apply: [{a: 1}]}
---
warns: unmergeable_set
spec: {type: array, x-kubernetes-list-type: set, items: {type: array, items: {type: integer}}}
mend: ['"set"', '"atomic"']
fails: {apply: [[1]]}
---
# Apply looks even into what it replaces as a whole.
warns: unmergeable_set
spec:
  properties: {all: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, required: [a], properties: {a: {type: integer}}}}}
  x-kubernetes-map-type: atomic
mend: ['"set"', '"atomic"']
fails: {apply: {all: [{a: 1}]}}
---
warns: vacuous_constraint
spec: {type: string, pattern: '[a-z]*'}
mend: ['[a-z]*', '^[a-z]*$']
passes: {create: "A!"}
---
warns: miswritten_pattern
spec: {type: string, pattern: '[a-z]+'}
mend: ['[a-z]+', '^[a-z]+$']
passes: {create: "A a!"}
---
warns: miswritten_pattern
spec: {type: string, pattern: '^on|off$'}
mend: ['^on|off$', '^(on|off)$']
passes: {create: only}
---
warns: miswritten_pattern
spec: {type: string, pattern: '/^[a-z]+$/i'}
mend: ['/^[a-z]+$/i', '^[a-z]+$']
fails: {create: a}
---
warns: impossible_constraint
spec: {type: string, pattern: '^$[0-9]+$'}
mend: ['^$', '^[$]']
fails: {create: $1}
---
warns: impossible_constraint
spec: {type: string, pattern: '^[0-9a-f]{40}$', maxLength: 32}
mend: ['32', '40']
fails: {create: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
warns: impossible_constraint
spec: {type: string, pattern: '^[a-z]{1,3}$', minLength: 4}
mend: ['"minLength":4', '"minLength":3']
fails: {create: abc}
---
warns: impossible_constraint
spec: {type: string, pattern: '^[0-9-]+$', format: date-time}
mend: ['date-time', 'date']
fails: {create: "2001-02-03"}
---
warns: impossible_constraint
spec: {type: string, format: date-time, maxLength: 10}
mend: [':10', ':20']
fails: {create: "2001-02-03T04:05:06Z"}
---
warns: impossible_constraint
spec: {type: array, minItems: 3, x-kubernetes-list-type: set, items: {type: string, enum: [Full, Incremental]}}
mend: [':3', ':2']
fails: {create: [Full, Incremental]}
---
warns: impossible_constraint
spec:
  properties: {a: {type: integer}, b: {type: integer}}
  required: [a, b]
  oneOf: [{required: [a]}, {required: [b]}]
mend: ['"required":["a","b"],', '']
fails: {create: {a: 1}}
---
warns: impossible_constraint
spec:
  properties: {a: {type: integer}, b: {type: integer}}
  required: [a]
  oneOf: [{required: [a]}, {required: [b]}]
---
warns: impossible_constraint
spec: {type: integer, oneOf: [{minimum: 1}, {minimum: 1}]}
mend: ['[{"minimum":1},', '[{"maximum":-1},']
fails: {create: 1}
---
warns: vacuous_constraint
spec: {type: integer, anyOf: [{minimum: 1}, {maximum: 9}]}
mend: ['anyOf', 'allOf']
passes: {create: 10}
---
warns: conflicting_default
spec:
  properties: {a: {type: integer, default: 1}, b: {type: integer}}
  oneOf: [{required: [a]}, {required: [b]}]
mend: ['"default":1,', '']
fails: {create: {b: 1}}
---
warns: conflicting_default
spec:
  properties: {a: {type: integer, default: 1}, b: {type: integer}}
  anyOf: [{required: [a]}, {required: [b]}]
mend: ['"default":1,', '']
passes: {create: {}}
---
warns: conflicting_default
spec:
  properties: {a: {type: integer, default: 1}, b: {type: integer}}
  maxProperties: 1
mend: ['"default":1,', '']
fails: {create: {b: 1}}
---
warns: conflicting_default
spec:
  properties: {min: {type: integer, default: 7}, max: {type: integer, default: 3}}
  rules: [{rule: "self.min <= self.max"}]
mend: [':3', ':30']
fails: {create: {}}
---
warns: conflicting_default
spec:
  properties: {wait: {type: string, default: 1m, maxLength: 9}, limit: {type: object, properties: {wait: {type: string, default: 30s, maxLength: 9}}}}
  rules: [{rule: "!has(self.limit) || duration(self.wait) <= duration(self.limit.wait)"}]
mend: ['30s', '30m']
fails: {create: {limit: {}}}
---
spec:
  properties: {min: {type: integer, default: 7}, max: {type: integer}}
  required: [max]
  rules: [{rule: "self.min <= self.max"}]
---
# A default may ask for another field.
spec:
  properties: {mode: {type: string, default: Full, enum: [Full, Incremental]}, base: {type: string, maxLength: 20}}
  rules: [{rule: "self.mode != 'Full' || has(self.base)"}]
---
spec: {type: array, maxItems: 9, items: {type: object, properties: {main: {type: boolean, default: false}}}, rules: [{rule: "self.exists(x, x.main)"}]}
---
warns: impossible_comparison
spec:
  properties: {mode: {type: string, enum: [Full, Incremental]}, base: {type: string, maxLength: 20}}
  required: [mode]
  rules: [{rule: "self.mode != 'incremental' || has(self.base)"}]
mend: ['''incr', '''Incr']
passes: {create: {mode: Incremental}}
---
warns: impossible_comparison
spec: {type: array, maxItems: 9, items: {type: string, enum: [Full, Incremental]}, rules: [{rule: "self.all(m, !(m in ['Ful']))"}]}
mend: ['''Ful''', '''Full''']
passes: {create: [Full]}
---
warns: impossible_comparison
spec: {type: array, maxItems: 9, items: {type: string, enum: [Full, Incremental]}, rules: [{rule: "'full' in self"}]}
mend: ['''full''', '''Full''']
fails: {create: [Full]}
---
warns: impossible_comparison
spec: {type: object, maxProperties: 9, additionalProperties: {type: string, enum: [Full, Incremental]}, rules: [{rule: "self.all(k, 'Partial' != self[k])"}]}
---
warns: impossible_comparison
spec: {type: string, enum: [Full, Incremental], rules: [{rule: "oldSelf != 'full' || self == oldSelf"}]}
mend: ['''full''', '''Full''']
passes: {change: [Full, Incremental]}
---
warns: impossible_comparison
spec:
  properties: {mode: {type: string, enum: [Full, Incremental]}}
  rules: [{rule: "self.?mode.orValue('Full') != 'incremental'"}]
---
warns: impossible_comparison
spec: {type: string, maxLength: 20, rules: [{rule: "self.lowerAscii() != 'Admin'"}]}
mend: ['Admin', 'admin']
passes: {create: Admin}
---
warns: impossible_comparison
spec: {type: integer, rules: [{rule: "self == self"}]}
mend: ['== self', '== oldSelf']
passes: {change: [1, 2]}
---
spec:
  properties: {mode: {type: string, enum: [Full, Incremental]}, base: {type: string, maxLength: 20}}
  rules: [{rule: "self.?mode.orValue('None') == 'None' || has(self.base)"}]
---
spec:
  properties: {mode: {type: string, enum: [Full, Incremental]}}
  required: [mode]
  rules: [{rule: "self.mode == '' || self.mode == 'Full'"}]
---
warns: vacuous_constraint
spec: {type: string, maxLength: 20, rules: [{rule: "self.matches('[a-z]*')"}]}
mend: ['[a-z]*', '^[a-z]*$']
passes: {create: A}
---
warns: ordered_as_text
spec: {type: '', x-kubernetes-int-or-string: true, maxLength: 20, pattern: '^[0-9]+([KMG]i)?$', rules: [{rule: "self >= oldSelf"}]}
mend: ['self >= oldSelf', 'quantity(string(self)).compareTo(quantity(string(oldSelf))) >= 0']
fails: {change: [9Gi, 10Gi]}
---
warns: ordered_as_text
spec:
  properties: {timeout: {type: string, maxLength: 20}}
  required: [timeout]
  rules: [{rule: "self.timeout >= '5s'"}]
mend: ['self.timeout >= ''5s''', 'duration(self.timeout) >= duration(''5s'')']
fails: {create: {timeout: 10s}}
---
warns: ordered_as_text
spec:
  properties: {version: {type: string, maxLength: 20, rules: [{rule: "self >= oldSelf"}]}}
mend: ['self >= oldSelf', 'semver(self, true).compareTo(semver(oldSelf, true)) >= 0']
fails: {change: [{version: v1.9}, {version: v1.10}]}
---
warns: ordered_as_text
spec: {type: string, enum: [Low, High], rules: [{rule: "self >= oldSelf"}]}
mend: ['self >= oldSelf', '{''Low'': 0, ''High'': 1}[self] >= {''Low'': 0, ''High'': 1}[oldSelf]']
fails: {change: [Low, High]}
---
spec:
  properties: {start: {type: string, pattern: '^[0-9]{2}:[0-9]{2}$', maxLength: 5}, end: {type: string, pattern: '^[0-9]{2}:[0-9]{2}$', maxLength: 5}}
  required: [start, end]
  rules: [{rule: "self.start < self.end"}]
---
spec:
  properties: {first: {type: string, maxLength: 20}, last: {type: string, maxLength: 20}}
  required: [first, last]
  rules: [{rule: "self.first < self.last"}]
---
warns: unreliable_equality
spec: {type: array, maxItems: 9, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [namespace], items: {type: object, required: [namespace], properties: {namespace: {type: string, maxLength: 20}}}, rules: [{rule: "self == oldSelf"}]}
mend: ['"x-kubernetes-list-map-keys":["namespace"],"x-kubernetes-list-type":"map"', '"x-kubernetes-list-type":"atomic"']
fails: {label: [{namespace: a}, {namespace: b}]}
---
warns: unreliable_equality unmergeable_set
spec:
  properties: {all: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, required: [a], properties: {a: {type: integer}}}}}
  x-kubernetes-map-type: atomic
  rules: [{rule: "self == oldSelf"}]
mend: ['"set"', '"atomic"']
fails: {label: {all: [{a: 1}]}}
---
warns: unreliable_equality
spec: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: string, format: date-time}, rules: [{rule: "self == oldSelf"}]}
mend: ['"set"', '"atomic"']
fails: {label: ["2001-02-03T04:05:06Z"]}
---
warns: rule_always_passes
spec:
  properties: {a: {type: integer, default: 1}, b: {type: string, maxLength: 20}}
  rules: [{rule: "has(self.a) || self.?b.orValue('').size() > 3"}]
mend: ['"default":1,', '']
passes: {create: {}}
---
warns: rule_always_passes
spec: {type: integer, minimum: 0, rules: [{rule: "self >= 0"}]}
mend: ['>=', '>']
passes: {create: 0}
---
warns: rule_always_passes
spec: {type: integer, rules: [{rule: "self >= 1 || self <= 9"}]}
mend: ['||', '&&']
passes: {create: 10}
---
warns: rule_always_passes
spec: {type: string, enum: [Full, Incremental], rules: [{rule: "self != 'Full' || self != 'Incremental'"}]}
---
warns: rule_always_passes
spec: {type: array, maxItems: 5, items: {type: integer}, rules: [{rule: "self.size() <= 10"}]}
---
warns: rule_always_passes
spec: {type: array, maxItems: 5, items: {type: integer}, rules: [{rule: "self.all(n, n > 0 || n < 9)"}]}
---
warns: rule_always_passes
spec: {type: string, maxLength: 20, rules: [{rule: "true"}]}
---
# The samples decide none of these.
spec: {type: integer, rules: [{rule: "self % 7 != 5"}]}
---
spec: {type: string, maxLength: 20, rules: [{rule: "!self.contains('..')"}]}
---
spec: {type: array, maxItems: 5, items: {type: integer}, rules: [{rule: "!(self.exists(n, n == 1) && self.exists(n, n == 2))"}]}
---
spec:
  properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}
  required: [a, b, c]
  rules: [{rule: "self.a <= 0 || !(self.a < self.b && self.b < self.c)"}]
---
spec: {type: number, rules: [{rule: "self <= 0.1 || self >= 0.2"}]}
---
# What `immutable` writes for a field with a default, and for one with a single value.
spec:
  properties: {a: {type: integer, default: 1}}
  rules: [{rule: "!has(oldSelf.a) || has(self.a)"}]
---
spec: {type: string, enum: [Only], rules: [{rule: "self == oldSelf"}]}
---
warns: rule_never_passes
spec: {type: integer, maximum: 10, rules: [{rule: "self > 10"}]}
mend: ['self > 10', 'self > 9']
fails: {create: 10}
---
warns: rule_never_passes
spec: {type: string, enum: [Full, Incremental], rules: [{rule: "self.startsWith('full')"}]}
mend: ['''full', '''Full']
fails: {create: Full}
---
warns: rule_never_passes
spec:
  properties: {min: {type: integer}, max: {type: integer}}
  required: [min, max]
  rules: [{rule: "self.min < self.max"}, {rule: "self.max < self.min"}]
mend: ['self.max < self.min', 'self.max < 9']
fails: {create: {min: 1, max: 2}}
---
warns: rule_needs_status
root:
  properties: {status: {type: object, properties: {count: {type: integer, default: 0}}}}
  rules: [{rule: "has(self.status) && self.status.count < 9"}]
version: {subresources: {status: {}}}
mend: ['has(self.status) &&', '!has(self.status) ||']
fails: {create: {}}
---
# A default does not help: it is dropped too.
warns: rule_needs_status
root:
  properties: {status: {type: object, default: {}, properties: {count: {type: integer, default: 0}}}}
  rules: [{rule: "self.status.count < 9"}]
version: {subresources: {status: {}}}
mend: ['self.status.count', '!has(self.status) || self.status.count']
fails: {create: {}}
---
warns: rule_forces_field
spec:
  properties: {min: {type: integer}, max: {type: integer}}
  required: [min]
  rules: [{rule: "has(self.max) && self.min <= self.max"}]
mend: ['has(self.max) &&', '!has(self.max) ||']
fails: {create: {min: 1}}
---
warns: rule_forces_field
spec:
  properties: {a: {type: integer, default: 1}, b: {type: integer}}
  rules: [{rule: "!(has(self.a) && has(self.b))"}]
mend: ['"default":1,', '']
fails: {create: {b: 1}}
---
spec:
  properties: {name: {type: string, maxLength: 20}}
  rules: [{rule: "has(self.name) && self.name != ''"}]
---
spec:
  properties: {min: {type: integer}, max: {type: integer}}
  required: [min]
  rules: [{rule: "has(self.max) && self.min <= self.max", message: max is required}]
---
warns: rule_refuses_unchanged
spec: {type: integer, rules: [{rule: "self > oldSelf"}]}
mend: ['>', '>=']
fails: {label: 1}
---
warns: rule_can_error
spec:
  properties: {min: {type: integer}, max: {type: integer}}
  required: [min]
  rules: [{rule: "has(self.max) || self.min <= self.max"}]
mend: ['has(', '!has(']
fails: {create: {min: 1}}
---
warns: rule_can_error
spec:
  properties: {tls: {type: object, properties: {key: {type: string, maxLength: 20}}}}
  rules: [{rule: "!has(self.tls.key) || self.tls.key != ''"}]
mend: ['!has(', '!has(self.tls) || !has(']
fails: {create: {}}
---
warns: rule_can_error
spec:
  properties: {max: {type: integer, nullable: true}}
  required: [max]
  rules: [{rule: "self.max > 0"}]
mend: ['self.max > 0', '!has(self.max) || self.max > 0']
fails: {create: {max: null}}
---
warns: rule_can_error
spec: {type: object, additionalProperties: {type: string, maxLength: 20}, rules: [{rule: "self['tier'] != 'free'"}]}
mend: ['self[''tier'']', '!(''tier'' in self) || self[''tier'']']
fails: {create: {}}
---
warns: rule_can_error
spec: {type: array, items: {type: integer}, rules: [{rule: "self[0] > 0"}]}
mend: ['self[0]', 'self.size() == 0 || self[0]']
fails: {create: []}
---
warns: rule_can_error
spec:
  properties: {total: {type: integer}, parts: {type: integer}}
  required: [total, parts]
  rules: [{rule: "self.total % self.parts == 0"}]
mend: ['self.total %', 'self.parts == 0 || self.total %']
fails: {create: {total: 0, parts: 0}}
---
warns: rule_can_error
spec: {type: integer, rules: [{rule: "self >= oldSelf.value()", optionalOldSelf: true}]}
mend: ['value()', 'orValue(0)']
fails: {create: 1}
---
warns: rule_can_error
spec:
  properties: {a: {type: integer}}
  rules: [{rule: "has(oldSelf.a) || !has(self.a) || self.a == oldSelf.a"}]
mend: ['has(oldSelf', '!has(oldSelf']
fails: {change: [{}, {a: 1}]}
---
warns: rule_can_error
spec: {type: '', x-kubernetes-int-or-string: true, rules: [{rule: "self > 0"}]}
mend: ['self > 0', 'type(self) == string || self > 0']
fails: {create: 10%}
---
warns: rule_can_error
spec: {type: '', x-kubernetes-int-or-string: true, maxLength: 20, pattern: '^[0-9]+([KMG]i)?$', rules: [{rule: "quantity(self).isInteger()"}]}
mend: ['quantity(self)', 'quantity(string(self))']
fails: {create: 1}
---
spec: {type: array, minItems: 1, items: {type: integer}, rules: [{rule: "self[0] > 0"}]}
---
# Another rule refuses the witness.
spec:
  properties: {total: {type: integer}, parts: {type: integer}}
  required: [total, parts]
  rules: [{rule: "self.parts > 0"}, {rule: "self.total % self.parts == 0"}]
---
spec: {type: string, maxLength: 20, rules: [{rule: "duration(self) > duration('1s')"}]}
---
warns: message_can_error
spec:
  properties: {count: {type: integer}, name: {type: string, maxLength: 20}}
  required: [count]
  rules: [{rule: "self.count > 0", messageExpression: "'computed %s'.format([self.name])"}]
mend: ['[self.name]', '[self.count]']
fails: {explain: {count: 0}}
---
warns: misleading_field_path
spec:
  properties: {min: {type: integer}, max: {type: integer}, step: {type: integer}}
  required: [min, max]
  rules: [{rule: "self.min <= self.max", fieldPath: .step}]
mend: ['.step', '.max']
---
warns: truncated_constraint
spec: {type: number, minimum: 0.5}
mend: ['"minimum":0.5', '"x-kubernetes-validations":[{"rule":"self >= 0.5"}]']
passes: {create: 0}
---
warns: truncated_constraint
spec: {type: number, multipleOf: 0.25}
mend: ['"multipleOf":0.25,', '']
fails: {create: 2}
---
warns: truncated_constraint
spec: {type: number, enum: [1, 2]}
mend: ['"number"', '"integer"']
passes: {create: 1.5}
---
spec: {type: number, minimum: -0.5, maximum: 0.7}
---
warns: miswritten_pattern
spec: {type: string, pattern: '^[a-z]{1, 5}$'}
mend: [', 5', ',5']
fails: {create: abc}
---
warns: miswritten_pattern
spec: {type: string, maxLength: 20, rules: [{rule: "self.matches('[a-z]+')"}]}
mend: ['[a-z]+', '^[a-z]+$']
passes: {create: A a}
---
spec: {type: string, maxLength: 20, rules: [{rule: "!self.matches('[A-Z]+')"}]}
---
warns: impossible_comparison
spec: {type: array, maxItems: 9, items: {type: integer}, rules: [{rule: "self.all(a, self.exists(b, a == b))"}]}
mend: ['exists', 'exists_one']
passes: {create: [1, 1]}
---
warns: impossible_comparison
spec: {type: array, maxItems: 9, items: {type: integer}, rules: [{rule: "self.all(a, self.all(b, a != b))"}]}
mend: ['all(b, a != b', 'exists_one(b, a == b']
fails: {create: [1]}
---
warns: rule_always_passes
spec:
  type: array
  maxItems: 9
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [id]
  items: {type: object, required: [id], properties: {id: {type: integer, rules: [{rule: self == oldSelf}]}}}
mend:
  - ',"x-kubernetes-validations":[{"rule":"self == oldSelf"}]}},"required":["id"],"type":"object"}'
  - '}},"required":["id"],"type":"object"},"x-kubernetes-validations":[{"rule":"oldSelf.all(old, self.exists(new, new.id == old.id))"}]'
passes: {change: [[{id: 1}], [{id: 2}]]}
---
warns: conflicting_default
spec:
  type: array
  maxItems: 9
  items: {type: object, properties: {min: {type: integer, default: 7}, max: {type: integer, default: 3}}}
  rules: [{rule: "self.all(x, x.min <= x.max)"}]
mend: [':3', ':30']
fails: {create: [{}]}
---
# The samples lack `id`, which the rule reads by a way that is not followed, but a whole value has it.
spec:
  required: [main]
  properties: {main: {type: object, required: [id], properties: {id: {type: integer}}}}
  rules: [{rule: "[self.main][0].id > 0"}]
---
spec:
  required: [mode, room]
  properties: {mode: {type: string, enum: [Incremental]}, room: {type: integer}}
  rules: [{rule: "size(self.mode) <= self.room"}]
---
warns: blank_column
spec: {properties: {hosts: {type: array, items: {type: string}}}}
version: {additionalPrinterColumns: [{name: Hosts, type: string, jsonPath: ".spec.hosts[*]"}]}
mend: ['[*]', '']
fails: {show: [{hosts: [a, b]}, '["a","b"]']}
---
warns: blank_column
spec: {properties: {ratio: {type: number}}}
version: {additionalPrinterColumns: [{name: Ratio, type: integer, jsonPath: .spec.ratio}]}
mend: ['"type":"integer"', '"type":"string"']
fails: {show: [{ratio: 0.75}, "0.75"]}
---
warns: impossible_constraint
root: {properties: {metadata: {type: object, properties: {name: {type: string, pattern: '^[A-Z]+$'}}}}}
mend: ['A-Z', 'a-z']
fails: {create: {}}
---
warns: removable_immutable
spec: {properties: {id: {type: integer, rules: [{rule: self == oldSelf}]}}}
mend: ['}]}},"type":"object"', '}]}},"type":"object","x-kubernetes-validations":[{"rule":"!has(oldSelf.id) || has(self.id)"}]']
passes: {change: [{id: 1}, {id: null}]}
---
warns: conflicting_default
spec:
  required: [max]
  properties: {min: {type: integer, default: 20}, max: {type: integer, maximum: 10}}
  rules: [{rule: self.min <= self.max}]
mend: [':20', ':2']
fails: {create: {max: 10}}
---
warns: rule_can_error
spec: {type: string, maxLength: 9, pattern: '^[0-9]+[smhd]$', rules: [{rule: "duration(self) >= duration('1s')"}]}
mend: ['duration(self)', "self.endsWith('d') || duration(self)"]
fails: {create: 1d}
---
warns: rule_can_error
spec: {type: '', x-kubernetes-int-or-string: true, rules: [{rule: int(self) > 0}]}
mend: ['int(self)', 'type(self) == string || int(self)']
fails: {create: 1%}
---
# A `LocalObjectReference` whose name is required.
spec:
  properties: {name: {type: string, default: ''}}
  rules: [{rule: "has(self.name) && self.name != ''"}]
