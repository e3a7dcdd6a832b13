package schema

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// setScalar stores and checks a scalar. A number or boolean may come in a string.
func (n *node) setScalar(raw jsontext.Value, v reflect.Value) string {
	text, quoted := []byte(raw), raw.Kind() == '"'
	if quoted && n.kind.isString() {
		return n.setText(unquote(raw), v)
	}
	if quoted {
		text = content(raw)
	}
	switch {
	case n.kind == kindBool && (string(text) == "true" || string(text) == "false"):
		v.SetBool(text[0] == 't')
		return ""
	case n.kind.isNumber() && (raw.Kind() == '0' || quoted && isNumber(text)) && setNumber(v, text):
		return n.checkNumber(v)
	case n.kind != kindFloat && n.bounds != nil:
		return "an integer, and " + n.limits()
	}
	return n.typeWords()
}

// setText checks text before any parser sees it, and stores it.
func (n *node) setText(text string, v reflect.Value) string {
	if n.kind == kindBytes {
		b, err := base64.StdEncoding.DecodeString(text)
		if err != nil || base64.StdEncoding.EncodedLen(len(b)) != len(text) { // the decoder skips line breaks
			return base64Words
		}
		v.SetBytes(b)
		return n.checkItems(v)
	}
	if broken := n.checkText(text); broken != "" {
		return broken
	}
	var err error
	switch n.kind {
	case kindString:
		v.SetString(text)
	case kindTime:
		*pointerTo(v).(*time.Time), err = time.Parse(n.shape.layout, text)
	case kindText:
		err = pointerTo(v).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		if err == nil {
			_, err = n.text(v) // the approval prompt needs the value as text
		}
	}
	if err != nil {
		return "a valid " + n.typ.Name()
	}
	return ""
}

// isNumber reports whether text is one JSON number and nothing else.
func isNumber(text []byte) bool {
	v := jsontext.Value(text)
	return v.Kind() == '0' && len(bytes.TrimSpace(text)) == len(text) && v.IsValid()
}

// setNumber stores a JSON number in v, if v can hold it. An integer is never rounded.
func setNumber(v reflect.Value, number []byte) bool {
	if v.CanFloat() {
		f, err := strconv.ParseFloat(string(number), v.Type().Bits())
		if f == 0 {
			f = 0 // not -0
		}
		v.SetFloat(f)
		return err == nil
	}
	digits, ok := wholeNumber(string(number))
	if !ok {
		return false
	}
	if v.CanInt() {
		i, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		v.SetInt(i)
		return err == nil
	}
	u, err := strconv.ParseUint(digits, 10, v.Type().Bits())
	v.SetUint(u)
	return err == nil
}

// wholeNumber rewrites a JSON number such as 10.0 or 1e1 as plain digits. It
// fails if the number has a fraction, or would grow past any Go integer.
func wholeNumber(number string) (string, bool) {
	if !strings.ContainsAny(number, ".eE") && number != "-0" {
		return number, true
	}
	mantissa, exponent := splitExponent(number)
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(all, "0")
	if digits == "" {
		return "0", true
	}
	zeros := exponent - int64(len(fraction)) + int64(len(all)-len(digits))
	if zeros < 0 || zeros > 20 {
		return "", false
	}
	if negative {
		digits = "-" + digits
	}
	return digits + strings.Repeat("0", int(zeros)), true
}

// splitExponent parts a JSON number at its e. A huge exponent is clamped to 32 bits.
func splitExponent(number string) (mantissa string, exponent int64) {
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return number, 0
	}
	exponent, _ = strconv.ParseInt(number[i+1:], 10, 32)
	return number[:i], exponent
}
