// A served page's form for other groups of the documents. Each such view is a page of its own.

function startRegrouping() {
  const [form, status] = [find("#regrouping form"), find("#regrouping [role=status]")];

  async function show(flags) {
    const query = new URLSearchParams([["token", new URLSearchParams(location.search).get("token")], ...flags]);
    fill(status, "Reading the documents. In a large run this takes a while…").className = "note";
    const answer = await ask("view", {}, query);
    if (answer.refusal) fill(status, answer.refusal).className = "warnings";
    else location.assign(`?${query}`);
  }

  form.onsubmit = form.onreset = (event) => {
    event.preventDefault();
    show(event.type === "reset" ? [] : [...new FormData(form)].filter(([, value]) => value.trim()));
  };
}
