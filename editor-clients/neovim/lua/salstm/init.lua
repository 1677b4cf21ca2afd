-- What a user's config may call. See `:help salstm`.
local M = {}

--- Put salstm in front of the server that `vim.lsp.config[name]` describes, and enable that server.
---@param name string
function M.wrap(name)
  require('salstm.wrap')(name)
end

---@return boolean
function M.has_ghost_text()
  return require('salstm.ghost').text() ~= nil
end

--- The state of the current buffer's server: 'loading', 'indexing', 'ready', 'failed', or '' if it has none.
---@return string
function M.status()
  local server = require('salstm.server')
  local client = server.client(0)
  return client and server.status(client).state or ''
end

return M
