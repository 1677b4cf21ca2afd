-- The plugin's own switches, from `vim.b.salstm` and then `vim.g.salstm`.
local M = {}

M.defaults = { popup = true, ghost_text = true }

---@param name 'popup'|'ghost_text'
---@return boolean
function M.get(name)
  return vim.F.if_nil(vim.tbl_get(vim.b, 'salstm', name), vim.tbl_get(vim.g, 'salstm', name), M.defaults[name])
end

return M
