package tfconfig

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Destination follows the configuration's `moved` blocks, and the move that adding or dropping count implies.
func (c Configuration) Destination(address addrs.Address, isDeclared func(addrs.Address) bool) addrs.Address {
	unused := slices.Clone(c.Moved)
	for {
		i := slices.IndexFunc(unused, func(move Moved) bool { return applies(move, address) })
		if i < 0 {
			break
		}
		if moved, err := addrs.Parse(unused[i].To + strings.TrimPrefix(address.String(), unused[i].From)); err == nil {
			address = moved
		}
		unused = slices.Delete(unused, i, i+1)
	}

	counted := address
	switch address.Key {
	case "":
		counted.Key = "[0]"
	case "[0]":
		counted.Key = ""
	}
	if !isDeclared(address) && isDeclared(counted) {
		return counted
	}
	return address
}

func applies(move Moved, address addrs.Address) bool {
	// A key on either side makes it a move of one instance, not of a whole block.
	single := strings.HasSuffix(move.From, "]") || strings.HasSuffix(move.To, "]")
	keyed := strings.HasPrefix(address.String(), move.From+"[")
	return address.Within(move.From) && (!single || !keyed)
}
