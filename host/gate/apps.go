package gate

import (
	"cellarer/host/apps"
	"cellarer/sdk/abi"
)

// AppOperations returns the operations that tell what a caller may see of the apps.
func AppOperations(service *apps.Service) []Operation {
	return []Operation{
		data("get_navigation", abi.DataRead, service.Navigation),
		data("get_app_type", abi.DataRead, service.Type),
		data("get_form", abi.DataRead, service.Form),
		data("get_view_page", abi.DataRead, service.ViewPage),
		data("inspect_entity", abi.DataRead, service.Inspect),
	}
}
