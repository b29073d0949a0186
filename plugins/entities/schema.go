package entities

import (
	"strconv"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

func registerSchema(p *sdk.Plugin) {
	for _, resource := range []abi.Resource{
		{
			Name: "schema", Title: "Schema", URI: "cellarer://schema",
			Description: "The entity types and properties that you may see, with their labels.",
		},
		{
			Name: "schema_page", Title: "A page of the schema", URITemplate: "cellarer://schema{?page}",
			Description: "A further page of a large schema.",
		},
		{Name: "entu_schema", URI: "entu://schema", Unlisted: true},
	} {
		resource.MIMEType, resource.Capabilities = "text/markdown", reading
		p.AddResource(resource, readSchema)
	}
}

func readSchema(c *sdk.Call, request abi.ResourceRequest) (sdk.Contents, error) {
	args := struct {
		Page int `json:"page"`
	}{Page: 1}
	if page := request.Params["page"]; page != "" {
		var err error
		if args.Page, err = strconv.Atoi(page); err != nil || args.Page < 1 {
			return nil, &abi.Error{Code: abi.CodeInvalid, Message: "`page` must be a number from 1 up"}
		}
	}
	schema, err := sdk.Ask[struct {
		Text string `json:"text"`
	}](c, "get_schema", args)
	return sdk.Contents{sdk.Text(schema.Text)}, err
}
