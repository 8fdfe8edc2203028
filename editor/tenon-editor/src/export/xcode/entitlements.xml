  <key>com.apple.security.app-sandbox</key>
  <true/>
  <!-- For gamepads. -->
  <key>com.apple.security.device.bluetooth</key>
  <true/>
  <key>com.apple.security.device.usb</key>
  <true/>
