package hclgen

import (
	"fmt"
	"regexp"

	"github.com/zclconf/go-cty/cty"
)

// LoadBalancer is one that Kubernetes made for a Service.
type LoadBalancer struct {
	Type     string // aws_elb or aws_lb
	Name     string
	Service  string // namespace/name
	Provider string // as the module that gets the file names it
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// DataSources renders a data source for each load balancer, named after its Service, and returns their addresses.
func DataSources(balancers []LoadBalancer) (content []byte, addresses []string) {
	file := NewFile(
		Signature+" emit data. Kubernetes owns these load balancers; Terraform only",
		"reads them. Run the command again when a Service is added, deleted or made anew.",
	)
	taken := map[string]bool{}
	for _, balancer := range balancers {
		base := notInNames.ReplaceAllString(balancer.Service, "_")
		if base == "" || base[0] == '-' || base[0] >= '0' && base[0] <= '9' {
			base = "_" + base
		}
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[name] = true

		body := AppendBlock(file.Body(), "data", balancer.Type, name)
		Comment(body, "Service "+balancer.Service)
		if balancer.Provider != "aws" {
			body.SetAttributeRaw("provider", Reference(balancer.Provider))
		}
		body.SetAttributeValue("name", cty.StringVal(balancer.Name))
		addresses = append(addresses, "data."+balancer.Type+"."+name)
	}
	return file.Bytes(), addresses
}
