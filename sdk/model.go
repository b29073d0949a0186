package sdk

import "cellarer/sdk/abi"

// GetModel returns a part of the model. Its members depend on what is asked for, so T has those that the plugin uses.
func GetModel[T any](c *Call, get abi.GetModel) (T, error) { return Ask[T](c, "get_model", get) }

// WriteModel changes the model.
func WriteModel(c *Call, write abi.WriteModel) (abi.ModelWritten, error) {
	return Ask[abi.ModelWritten](c, "write_model", write)
}

// Rename changes an element's label.
func Rename(c *Call, rename abi.Rename) (abi.ModelWritten, error) {
	return Ask[abi.ModelWritten](c, "rename", rename)
}

// GetInsight returns usage, counts or missing indexes. T has the members that the plugin uses.
func GetInsight[T any](c *Call, get abi.GetInsight) (T, error) { return Ask[T](c, "get_insight", get) }
