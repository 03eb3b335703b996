-- Types into the file that Neovim was started on, and writes what the server said as JSON.

local function wait_for(condition)
  assert(vim.wait(60000, condition, 10), "timed out")
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function encoding()
  local _, client = next((vim.lsp.get_clients or vim.lsp.get_active_clients)())
  return client.offset_encoding
end

local function ask(method, more)
  local position = vim.lsp.util.make_position_params(0, encoding())
  local params = vim.tbl_extend("force", position, more or {})
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))
  return assert(reply.result, vim.inspect(reply))
end

local function session()
  local seen = {}
  wait_for(function() return #errors() > 0 end)
  local first = errors()[1]
  seen.underlined = vim.fn.getline(first.lnum + 1):sub(first.col + 1, first.end_col)

  vim.api.nvim_buf_set_text(0, first.lnum, first.col, first.lnum, first.end_col, { "G_SUB" })
  wait_for(function() return #errors() == 0 end)

  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  seen.hover = ask("hover").contents.value
  vim.fn.search("$a")
  vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "value" }), encoding())
  seen.text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
  return seen
end

local finished, seen = pcall(session)
vim.fn.writefile({ vim.json.encode(finished and seen or { failure = seen }) }, "seen.json")
vim.cmd("qall!")
