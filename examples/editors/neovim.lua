-- gicomb for Neovim 0.7 and later, with no plugin. Copy this file to ~/.config/nvim/plugin/.

local command = { "gicomb", "lsp" }
local root_markers = { "gicomb.toml", "tablegen_compile_commands.yml", ".git" }

-- The nearest folder above a file that holds a marker. Rename edits nothing outside it.
local function root_of(file)
  local start = vim.fn.fnamemodify(file, ":p:h")
  local folder, below = start, nil
  while folder ~= below do
    for _, marker in ipairs(root_markers) do
      if vim.fn.getftype(folder .. "/" .. marker) ~= "" then
        return folder
      end
    end
    folder, below = vim.fn.fnamemodify(folder, ":h"), folder
  end
  return start
end

local clients = {}

local function attach(event)
  local root = root_of(vim.api.nvim_buf_get_name(event.buf))
  local config = { name = "gicomb", cmd = command, root_dir = root }
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = event.buf })
  else
    if not clients[root] or vim.lsp.client_is_stopped(clients[root]) then
      clients[root] = vim.lsp.start_client(config)
    end
    vim.lsp.buf_attach_client(event.buf, clients[root])
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.bo[event.buf].tagfunc = "v:lua.vim.lsp.tagfunc"
  end
  if vim.lsp.inlay_hint then
    vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
  end
end

vim.filetype.add({ extension = { td = "tablegen" } })
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, { pattern = "*.td", callback = attach })
