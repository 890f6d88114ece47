package config_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

func TestEnvironmentCountsAsForTheProvider(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	loaded, err := config.Load(t.Context(), config.Options{
		Dir: Files{"a.tf": `
provider "aws" {
  shared_config_files = ["$SECRETS/config", "~/$${NAME}"]
  default_tags { tags = { Team = "block" } }
  ignore_tags { keys = ["own"] }
}
resource "aws_vpc" "v" {}`}.Write(t),
		Environ: []string{
			"SECRETS=/run", "NAME=other", "TF_AWS_DEFAULT_TAGS_Team=environment", "TF_AWS_DEFAULT_TAGS_Cost=a=b",
			"TF_AWS_IGNORE_TAGS_KEYS=one, two,", "TF_AWS_IGNORE_TAGS_KEY_PREFIXES=pre",
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	provider, _ := loaded.Provider("aws")
	rules := loaded.TagRules("aws")
	got := fmt.Sprint(provider.ConfigFiles, rules.Defaults, rules.IgnoredKeys, rules.IgnoredPrefixes)
	if want := "[/run/config /home/me/other] map[Cost:a=b Team:block] [one two own] [pre]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestNestedBlocksAreValues(t *testing.T) {
	values := Files{"a.tf": `
resource "a" "b" {
  one { x = 1 }
  two {
    inner { y = 2 }
  }
  dynamic "made" {
    for_each = [1]
    content { z = 3 }
  }
}`}.Load(t).Static()
	for path, want := range map[addrs.Path]string{
		"one": "[{ x = 1 }]", "two[0].inner": "[{ y = 2 }]", "two[0].inner[0].y": "2", "one[0].y": "null", "none": "null",
		"made": "unknown", "made[0].z": "unknown",
	} {
		got := "unknown"
		if value, err := values.Value(Address("a.b"), path); err == nil {
			got = strings.Join(strings.Fields(addrs.Literal(value)), " ")
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestProviderNetworkSettings(t *testing.T) {
	provider, err := Files{"a.tf": `
provider "aws" {
  http_proxy                  = data.a.b.url
  https_proxy                 = ""
  no_proxy                    = ".internal"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
resource "aws_vpc" "v" {}`}.Load(t).Provider("aws")
	hasProxies := provider.HTTPProxy == nil && provider.HTTPSProxy != nil && provider.NoProxy == ".internal"
	if err != nil || !hasProxies || !provider.SkipValidation || !provider.SkipAccount {
		t.Errorf("got %+v, %v", provider, err)
	}
}
