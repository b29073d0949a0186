<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
  <sheetViews>
    <sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>
  </sheetViews>
  <sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/>
  <sheetData></sheetData>
</worksheet>
