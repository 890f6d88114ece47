package adopt

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

func TestOnlyALegacyProviderIsCalledALegacyState(t *testing.T) {
	for output, want := range map[string]model.Code{
		`unavailable provider "registry.terraform.io/-/aws"`:         model.CodeLegacyState,
		`unavailable provider "registry.opentofu.org/-/aws"`:         model.CodeLegacyState,
		`GET https://git.example.com/team/infra/-/raw/main/ips: 404`: model.CodeTerraform,
	} {
		if got := model.AsFinding(explainNoPlan(model.Errorf(model.CodeTerraform, "%s", output)), "").Code; got != want {
			t.Errorf("%s: got %s, want %s", output, got, want)
		}
	}
}
