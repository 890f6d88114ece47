package hclfile

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// maxExponent bounds a number's binary exponent. Spelling 1e100000000 takes minutes.
const maxExponent = 4096

// Size counts the bytes of a value's strings, and stepCost for each element. It is an error if the value is past a
// limit, and stops there: a list that holds another twice, and so on, is small in memory and vast to walk.
func Size(values ...cty.Value) (int, error) {
	size := 0
	var add func(cty.Value) error
	add = func(value cty.Value) error {
		value, _ = value.Unmark()
		size += stepCost
		switch {
		case !value.IsKnown() || value.IsNull():
		case value.Type() == cty.String:
			size += len(value.AsString())
		case value.Type() == cty.Number:
			if exponent := value.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
				return numberTooLarge()
			}
		case value.CanIterateElements():
			for _, element := range value.Elements() {
				if err := add(element); err != nil {
					return err
				}
			}
		}
		return RequireSize(size)
	}
	for _, value := range values {
		if err := add(value); err != nil {
			return size, err
		}
	}
	return size, nil
}

// RequireSize refuses a value that has, or could come to have, this size.
func RequireSize(size int) error {
	if size > maxValueSize {
		return PastLimit("A value would be larger than %d MiB.", maxValueSize>>20)
	}
	return nil
}

// SizeOfList is the size of a list of so many short elements.
func SizeOfList(elements int) int { return elements * stepCost }

func checkValue(value cty.Value) error {
	_, err := Size(value)
	return err
}

func numberTooLarge() *diag.Finding { return PastLimit("A number has more than a thousand digits.") }
