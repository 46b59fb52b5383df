package flux

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slipway/slipway/internal/render/apply"
)

// This file has the grammar of fluxcd/pkg/envsubst, which differs from a shell's in what it takes and refuses.

const (
	maxNesting  = 100
	maxExpanded = 8 << 20
)

var (
	errSyntax   = errors.New("it is not in a form that Flux parses")
	errTooLarge = errors.New("it grows past the limit of 8 MiB")
)

// expansion substitutes the variables of one text.
type expansion struct {
	// lookUp returns a variable's value, which may be a mark.
	lookUp func(name string, hasDefault bool) string
	rest   string
	depth  int
	// failedAt is the text from the variable that could not be parsed.
	failedAt string
}

func (e *expansion) run() (string, error) {
	var out strings.Builder
	for e.rest != "" {
		switch start := e.rest; {
		case e.take("$$"):
			out.WriteString("$")
		case e.take("${"):
			value, err := e.variable()
			if err == nil && out.Len()+len(value) > maxExpanded {
				err = errTooLarge
			}
			if err != nil {
				e.failedAt = start
				return "", err
			}
			out.WriteString(value)
		default:
			out.WriteByte(e.rest[0])
			e.rest = e.rest[1:]
		}
	}
	return out.String(), nil
}

func (e *expansion) take(prefix string) bool {
	rest, found := strings.CutPrefix(e.rest, prefix)
	e.rest = rest
	return found
}

// takeAny takes the first of the prefixes that is there, and returns it or "".
func (e *expansion) takeAny(prefixes ...string) string {
	for _, prefix := range prefixes {
		if e.take(prefix) {
			return prefix
		}
	}
	return ""
}

// variable reads what follows ${, up to and with its closing brace.
func (e *expansion) variable() (string, error) {
	e.depth++
	defer func() { e.depth-- }()
	wantsLength := e.take("#")
	after := strings.TrimLeftFunc(e.rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
	name := e.rest[:len(e.rest)-len(after)]
	e.rest = after
	if name == "" || e.depth > maxNesting {
		return "", errSyntax
	}
	operator := "length"
	if !wantsLength {
		operator = e.takeAny(":=", ":-", ":?", ":+", "=", ":", ",,", "^^", ",^", "^,", ",", "^", "//", "/#", "/%", "/", "##", "#", "%%", "%")
	}
	arguments, err := e.arguments(operator)
	if err != nil {
		return "", err
	}
	if !e.take("}") {
		return "", errSyntax
	}
	value := e.lookUp(name, isDefault(operator))
	switch {
	case isDefault(operator) && value == "":
		return strings.Join(arguments, ""), nil
	case isDefault(operator) || operator == "":
		return value, nil
	case apply.HasMark(value + strings.Join(arguments, "")):
		return apply.Mark(name), nil
	}
	return transform(operator, value, arguments)
}

func isDefault(operator string) bool {
	return operator == "=" || len(operator) == 2 && operator[0] == ':'
}

func (e *expansion) arguments(operator string) ([]string, error) {
	var arguments []string
	read := func(ends string, escapes bool) error {
		argument, err := e.argument(ends, escapes)
		arguments = append(arguments, argument)
		return err
	}
	var err error
	switch {
	case isDefault(operator):
		for err == nil && !strings.HasPrefix(e.rest, "}") {
			err = read("}", false)
		}
	case operator == ":":
		err = read(":}", false)
		if err == nil && e.takeRun(":") {
			err = read("}", false)
		}
	case strings.HasPrefix(operator, "/"):
		err = read("/", true)
		if err == nil && !e.takeRun("/") {
			err = errSyntax
		}
		if err == nil && !strings.HasPrefix(e.rest, "}") {
			err = read("}", true)
		}
	case strings.HasPrefix(operator, "#"), strings.HasPrefix(operator, "%"):
		err = read("}", false)
	}
	return arguments, err
}

// takeRun takes one or more of a character.
func (e *expansion) takeRun(character string) bool {
	found := strings.HasPrefix(e.rest, character)
	e.rest = strings.TrimLeft(e.rest, character)
	return found
}

// argument reads one variable, or some text up to a variable or one of the ends.
func (e *expansion) argument(ends string, escapes bool) (string, error) {
	if e.take("${") {
		return e.variable()
	}
	var text strings.Builder
	for e.rest != "" && !strings.HasPrefix(e.rest, "${") {
		if escapes {
			if escaped := e.takeAny("$$", `\/`, `\\`); escaped != "" {
				text.WriteByte(escaped[1])
				continue
			}
		}
		if strings.IndexByte(ends, e.rest[0]) >= 0 {
			break
		}
		text.WriteByte(e.rest[0])
		e.rest = e.rest[1:]
	}
	if text.Len() == 0 {
		return "", errSyntax
	}
	return text.String(), nil
}

func transform(operator, value string, arguments []string) (string, error) {
	first, size := utf8.DecodeRuneInString(value)
	switch {
	case operator == "length":
		return strconv.Itoa(len(value)), nil
	case operator == ",,":
		return strings.ToLower(value), nil
	case operator == "^^":
		return strings.ToUpper(value), nil
	case operator == "," && value != "":
		return string(unicode.ToLower(first)) + value[size:], nil
	case operator == "^" && value != "":
		return string(unicode.ToUpper(first)) + value[size:], nil
	case operator == ":":
		return substring(value, arguments)
	case operator[0] == '/':
		return replace(operator, value, arguments)
	case operator[0] == '#' || operator[0] == '%':
		return trim(operator, value, arguments[0]), nil
	}
	return value, nil
}

func substring(value string, arguments []string) (string, error) {
	start, startErr := strconv.Atoi(arguments[0])
	length := len(value)
	var lengthErr error
	if len(arguments) > 1 {
		length, lengthErr = strconv.Atoi(arguments[1])
	}
	if isNumeric := startErr == nil && lengthErr == nil; !isNumeric {
		return value, nil
	}
	if length < 0 {
		return "", errSyntax
	}
	if start < 0 {
		start = max(len(value)+start, 0)
	}
	rest := value[min(start, len(value)):]
	return rest[:min(length, len(rest))], nil
}

func replace(operator, value string, arguments []string) (string, error) {
	old := arguments[0]
	replacement := strings.Join(arguments[1:], "")
	switch {
	case operator == "//" && strings.Count(value, old)*len(replacement) > maxExpanded:
		return "", errTooLarge
	case operator == "//":
		return strings.ReplaceAll(value, old, replacement), nil
	case operator == "/":
		return strings.Replace(value, old, replacement, 1), nil
	case len(arguments) < 2:
	case operator == "/#" && strings.HasPrefix(value, old):
		return replacement + value[len(old):], nil
	case operator == "/%" && strings.HasSuffix(value, old):
		return value[:len(value)-len(old)] + replacement, nil
	}
	return value, nil
}

// trim removes the shortest or, with a doubled operator, the longest start or end that matches a pattern.
func trim(operator, value, pattern string) string {
	// Here a * also matches a slash.
	flat := strings.NewReplacer("/", "\x00")
	const longestToSearch = 4096
	for step := range min(len(value), longestToSearch) {
		size := step + 1
		if len(operator) == 2 {
			size = len(value) - step
		}
		part := value[:size]
		kept := value[size:]
		if operator[0] == '%' {
			part = value[len(value)-size:]
			kept = value[:len(value)-size]
		}
		if matches, _ := path.Match(flat.Replace(pattern), flat.Replace(part)); matches {
			return kept
		}
	}
	return value
}
