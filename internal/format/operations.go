package format

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An operation computes a value from operands, as #{==:a,b} does.
type operation struct {
	modifier
	operands []Format
}

// operandCount is the most operands that a modifier takes, if it is an operation. -1 is any number.
func operandCount(name string) (int, bool) {
	switch name {
	case "||", "&&":
		return -1, true
	case "!", "!!", "a", "C", "N":
		return 1, true
	case "==", "!=", "<", ">", "<=", ">=", "m", "e", "R", "S", "W", "P", "L":
		return 2, true
	}
	return 0, false
}

func (o operation) expand(e expansion) Result {
	if slices.Contains([]string{"S", "W", "P", "L"}, o.name) {
		return o.loop(e)
	}
	values := make([]string, len(o.operands))
	for i, operand := range o.operands {
		values[i] = e.text(operand)
	}
	if count, _ := operandCount(o.name); len(values) < count {
		return nil
	}
	switch o.name {
	case "||":
		return e.truth(slices.ContainsFunc(values, IsTrue))
	case "&&":
		return e.truth(!slices.ContainsFunc(values, func(v string) bool { return !IsTrue(v) }))
	case "!", "!!":
		return e.truth(IsTrue(values[0]) == (o.name == "!!"))
	case "a":
		if code, err := strconv.Atoi(values[0]); err == nil && ' ' <= code && code <= '~' {
			return e.plain(string(rune(code)))
		}
		return nil
	case "m":
		return e.truth(matcher(values[0], o.arg(e, 0))(values[1]))
	case "C":
		return o.search(e, values[0])
	case "N":
		return o.nameExists(e, values[0])
	case "e":
		return e.plain(calculate(o.arg(e, 0), o.arg(e, 1), o.arg(e, 2), values[0], values[1]))
	case "R":
		if times, err := strconv.Atoi(values[1]); err == nil && 0 < times && times <= maxWidth && times*len(values[0]) <= *e.budget {
			return e.plain(strings.Repeat(values[0], times))
		}
		return nil
	}
	return e.truth(holds(o.name, strings.Compare(values[0], values[1])))
}

// arg is a modifier's argument, or "" if it has none at that place.
func (m modifier) arg(e expansion, i int) string {
	if i >= len(m.args) {
		return ""
	}
	return e.text(m.args[i])
}

// holds says whether a comparison is true of two values that are in the given order.
func holds(comparison string, order int) bool {
	if comparison == "!=" {
		return order != 0
	}
	return order == 0 && strings.Contains(comparison, "=") || order < 0 && comparison[0] == '<' || order > 0 && comparison[0] == '>'
}

func (o operation) loop(e expansion) Result {
	if e.scope.Each == nil {
		return nil
	}
	items, order := e.scope.Each(o.name[0]), o.arg(e, 0)
	if strings.Contains(order, "n") {
		slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.Name, b.Name) })
	}
	if strings.Contains(order, "r") {
		slices.Reverse(items)
	}
	var result Result
	for i, item := range items {
		turn, body := e, o.operands[0]
		turn.scope = item.Scope
		turn.scope.Value = func(name string) (string, bool) {
			if name == "loop_last_flag" {
				return e.truth(i == len(items)-1).String(), true
			}
			return item.Scope.Value(name)
		}
		if item.Current {
			body = o.operands[len(o.operands)-1]
		}
		result = append(result, turn.all(body)...)
	}
	return result
}

func (o operation) nameExists(e expansion, name string) Result {
	letter := byte('W')
	if strings.Contains(o.arg(e, 0), "s") {
		letter = 'S'
	}
	return e.truth(e.scope.Each != nil && slices.ContainsFunc(e.scope.Each(letter), func(item Item) bool { return item.Name == name }))
}

func (o operation) search(e expansion, pattern string) Result {
	if e.scope.Search == nil {
		return e.truth(false)
	}
	flags := o.arg(e, 0)
	if !strings.Contains(flags, "r") {
		pattern = "*" + pattern + "*"
	}
	return e.plain(strconv.Itoa(e.scope.Search(matcher(pattern, flags))))
}

// Matches says whether all of text matches a shell pattern, in which * matches a slash too.
func Matches(pattern, text string) bool { return matcher(pattern, "")(text) }

// matcher matches a shell pattern, or with the flag r a regular expression; i ignores case.
func matcher(pattern, flags string) func(string) bool {
	if !strings.Contains(flags, "r") {
		pattern = globToRegexp(pattern)
	}
	compiled, err := compile(pattern, flags)
	return func(text string) bool { return err == nil && compiled.MatchString(text) }
}

func compile(pattern, flags string) (*regexp.Regexp, error) {
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile(pattern)
}

func globToRegexp(glob string) string {
	var pattern strings.Builder
	for i := 0; i < len(glob); i++ {
		end := strings.IndexByte(glob[min(i+2, len(glob)):], ']')
		switch c := glob[i]; {
		case c == '*':
			pattern.WriteString(".*")
		case c == '?':
			pattern.WriteString(".")
		case c == '[' && end >= 0:
			pattern.WriteString(strings.Replace(glob[i:i+3+end], "[!", "[^", 1))
			i += 2 + end
		default:
			if c == '\\' && i+1 < len(glob) {
				i++
			}
			pattern.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return "(?s)^" + pattern.String() + "$"
}

// calculate does #{e|operator|flags|decimals:left,right}.
func calculate(operator, flags, decimals, left, right string) string {
	number := func(text string) (float64, bool) {
		value, err := strconv.ParseFloat(text, 64)
		if !strings.Contains(flags, "f") {
			value = math.Trunc(value)
		}
		return value, err == nil || text == ""
	}
	a, okA := number(left)
	b, okB := number(right)
	if !okA || !okB {
		return ""
	}
	var result float64
	switch operator {
	case "+":
		result = a + b
	case "-":
		result = a - b
	case "*":
		result = a * b
	case "/":
		result = a / b
	case "m", "%", "%%":
		result = math.Mod(a, b)
	case "==", "!=", "<", ">", "<=", ">=":
		if holds(operator, cmp.Compare(a, b)) {
			result = 1
		}
	default:
		return ""
	}
	precision, err := strconv.Atoi(decimals)
	if !strings.Contains(flags, "f") {
		result = math.Trunc(result) + 0 // and no negative zero
	} else if err != nil {
		precision = 2
	}
	return strconv.FormatFloat(result, 'f', min(max(precision, 0), 100), 64)
}
