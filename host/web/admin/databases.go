package admin

import (
	"net/url"

	"cellarer/host/store"
)

type listedDatabase struct {
	*store.Database

	// Source has no password.
	Source  string
	Members int
}

func (v *visit) databases() error {
	records, err := store.Databases(v.Context(), v.Catalog.DB)
	if err != nil {
		return err
	}
	listed := make([]listedDatabase, len(records))
	for i, record := range records {
		members, err := v.Identity.Members(v.Context(), record.Name)
		if err != nil {
			return err
		}
		listed[i] = listedDatabase{record, store.Redact(record.Location), len(members)}
	}
	return v.show("", "databases.html", v.T("Databases"), nil, listed)
}

func (v *visit) databaseForm() error {
	return v.show("", "database_new.html", v.T("Add a database"), url.Values{}, nil)
}

func (v *visit) addDatabase() (err error) {
	name, source := v.Field("name"), v.Field("source")
	switch {
	case v.Field("way") == "create":
		err = v.Databases.Create(v.Context(), v.by, name, source)
	case source == "":
		err = invalid(v.T("Give the path of a SQLite file, or a PostgreSQL URL."))
	default:
		err = v.Databases.Attach(v.Context(), v.by, name, source, v.Field("writable") != "")
	}
	if err != nil {
		return v.again(v.plainly(err), v.databaseForm)
	}
	return v.Done(nil, v.T("The database {0} is ready.", name), v.path())
}

func (v *visit) detach() error {
	name := v.Field("name")
	return v.Done(v.Databases.Detach(v.Context(), v.by, name), v.T("{0} is detached. Its data is untouched.", name), v.path())
}
