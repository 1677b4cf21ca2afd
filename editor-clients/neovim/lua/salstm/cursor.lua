---@class salstm.Cursor
---@field buffer integer
---@field row integer from 0
---@field before string the line up to the cursor
---@field after string the rest of the line

local M = {}

--- The cursor, in Insert mode only.
---@return salstm.Cursor?
function M.get()
  if vim.api.nvim_get_mode().mode:sub(1, 1) ~= 'i' then
    return nil
  end
  local line, row, column = vim.api.nvim_get_current_line(), unpack(vim.api.nvim_win_get_cursor(0))
  local buffer = vim.api.nvim_get_current_buf()
  return { buffer = buffer, row = row - 1, before = line:sub(1, column), after = line:sub(column + 1) }
end

--- What has been typed since the cursor was at `old`, or nil if anything else has happened to the line.
---@param old salstm.Cursor
---@return string?
function M.typed_since(old)
  local new = M.get()
  if new and new.buffer == old.buffer and new.row == old.row and new.after == old.after then
    return vim.startswith(new.before, old.before) and new.before:sub(#old.before + 1) or nil
  end
end

return M
