package demo

// User is a member of the sample company, as `cellarer user add` takes one.
type User struct {
	Name   string
	Admin  bool
	Groups []string
	Attrs  map[string]string
	// About says in a few words what the user may see, for whoever tries the demo.
	About string
}

// Grant is a right in the sample company, as `cellarer grant` takes one.
type Grant struct {
	Type string
	// To is a user, group:NAME, signed_in or public.
	To    string
	Can   []string
	Where string
	Hide  []string
	Mask  []string
}

// Users returns the members of the sample company, the admin first.
func Users() []User {
	return []User{
		{Name: "anna", Admin: true, Attrs: employee("1"), About: "the director: everything"},
		{Name: "marek", Groups: []string{"sales"}, Attrs: employee("2"), About: "sales: his own customers and their orders"},
		{Name: "ines", Groups: []string{"sales"}, Attrs: employee("3"), About: "sales: her own customers and their orders"},
		{Name: "zoe", Groups: []string{"accounts"}, Attrs: employee("5"), About: "accounts: all orders and salaries, e-mail addresses masked"},
		{Name: "tomas", Groups: []string{"warehouse"}, Attrs: employee("6"), About: "the warehouse: open orders, without their amounts"},
	}
}

func employee(id string) map[string]string { return map[string]string{"employee": id} }

// Grants returns the rights that suit the users' work.
func Grants() []Grant {
	read := []string{"read"}
	update := []string{"read", "update"}
	all := []string{"read", "create", "update", "delete"}
	return []Grant{
		{Type: "product", To: "signed_in", Can: read, Hide: []string{"cost"}},
		{Type: "employee", To: "signed_in", Can: read, Hide: []string{"salary"}},
		{Type: "employee", To: "signed_in", Can: read, Where: "id = $user.employee"},

		{Type: "customer", To: "group:sales", Can: all, Where: "owner_id = $user.employee"},
		{Type: "sales_order", To: "group:sales", Can: all, Where: "customer_id.owner_id = $user.employee"},
		{Type: "order_line", To: "group:sales", Can: all, Where: "order_id.customer_id.owner_id = $user.employee"},
		{Type: "deal", To: "group:sales", Can: all, Where: "customer.owner_id = $user.employee"},

		{Type: "employee", To: "group:accounts", Can: read},
		{Type: "product", To: "group:accounts", Can: update},
		{Type: "customer", To: "group:accounts", Can: read, Mask: []string{"email"}},
		{Type: "sales_order", To: "group:accounts", Can: update},
		{Type: "order_line", To: "group:accounts", Can: read},
		{Type: "unpaid_order", To: "group:accounts", Can: read},

		{Type: "customer", To: "group:warehouse", Can: read, Hide: []string{"email", "credit_limit"}},
		{Type: "sales_order", To: "group:warehouse", Can: read, Where: "status = 'open'", Hide: []string{"total"}},
		{Type: "order_line", To: "group:warehouse", Can: read, Where: "order_id.status = 'open'", Hide: []string{"unit_price"}},
	}
}
