package hclfile

import "testing"

func TestWithoutValues(t *testing.T) {
	for message, want := range map[string]string{
		"Invalid value for \"v\" parameter: cannot convert \"#!/bin/sh\\nexport\nPW=\\\"x\\\"\" to number.": `Invalid value for "v" parameter: cannot convert (not shown) to number.`,
		`Call to function "cidrhost" failed: invalid CIDR address: hunter2.`:                                `Call to function "cidrhost" failed: invalid CIDR address: (not shown)`,
		"expected length of user_data to be in the range (0 - 16384), got #!/bin/sh\n\nPW=x":                "expected length of user_data to be in the range (0 - 16384), got (not shown)",
		`"role_arn" (hunter2) is an invalid ARN`:                                                            `"role_arn" (not shown) is an invalid ARN`,
		`"hunter2" is not a valid JSON keyword.`:                                                            `(not shown) is not a valid JSON keyword.`,
		`Two items produced the key "hunter2".`:                                                             `Two items produced the key (not shown).`,
		`An argument named "sise" is not expected here.`:                                                    `An argument named "sise" is not expected here.`,
		`arguments must be maps or objects, got "tuple".`:                                                   `arguments must be maps or objects, got "tuple".`,
	} {
		if got := WithoutValues(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
